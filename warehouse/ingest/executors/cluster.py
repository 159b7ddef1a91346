"""Running tasks on an existing Dask cluster whose workers share the logs' file system."""

import logging
import os
from collections.abc import Callable, Sequence
from typing import Any

from warehouse.errors import WarehouseError
from warehouse.ingest.executors.local import A, Executor, T
from warehouse.version import __version__

_CONNECT_S = 10
_POLL_S = 1


class Cluster(Executor):
    def __init__(self, address: str, paths: Sequence[str], wait: float) -> None:
        try:
            import distributed
        except ImportError:
            raise WarehouseError(
                "--scheduler needs Dask. Install the extra: pip install '.[cluster]' in the "
                "flysearch-wh checkout."
            ) from None
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        self._address, self._wait = address, wait
        connect: Any = distributed.Client
        try:
            self._client = connect(
                address, timeout=min(_CONNECT_S, max(wait, 1)), set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise WarehouseError(f"No Dask scheduler answers at {address}: {error}") from None
        try:
            self.window = max(8, 3 * self._await_workers())
            self._inspect_workers(paths)
        except BaseException:
            self.close()
            raise

    def submit(self, function: Callable[[A], T], argument: A) -> Callable[[], T]:
        # Wrapped, so that Dask does not search the argument for tasks of its own.
        future = self._client.submit(lambda: function(argument), pure=False)
        return lambda: self._result(future)

    def close(self) -> None:
        self._client.close()

    def _result(self, future: Any) -> Any:
        while True:
            try:
                return future.result(timeout=_POLL_S)
            except TimeoutError:
                self._await_workers()
            except WarehouseError:
                raise
            except Exception as error:
                raise WarehouseError(
                    f"The cluster at {self._address} failed: {error!r}. Ingest again to go on."
                ) from error

    def _await_workers(self) -> int:
        """Wait for a first worker, and return how many tasks the cluster can run at once."""
        try:
            self._client.wait_for_workers(1, timeout=max(self._wait, _POLL_S))
            return int(sum(self._client.nthreads().values()))
        except TimeoutError:
            raise WarehouseError(
                f"The Dask cluster at {self._address} has had no worker for {self._wait:g} s."
            ) from None
        except Exception as error:
            raise WarehouseError(f"Lost the Dask scheduler at {self._address}: {error}") from None

    def _inspect_workers(self, paths: Sequence[str]) -> None:
        def inspect() -> tuple[str, list[str]]:  # sent by value: the package may be missing there

            try:
                from warehouse.version import __version__ as version
            except ImportError:
                version = "not installed"
            return version, [path for path in paths if not os.access(path, os.R_OK | os.X_OK)]

        answers = self._client.run(inspect, on_error="ignore")
        for worker, (version, unseen) in answers.items():
            if version != __version__:
                raise WarehouseError(
                    f"Worker {worker} has another version of flysearch-wh ({version}; here "
                    f"{__version__}). Install the same on both."
                )
            if unseen:
                raise WarehouseError(
                    f"Worker {worker} cannot see {unseen[0]}. The logs must be at the same path "
                    "on every worker."
                )
