"""Writing a TeX fragment directly from a run's folder, without a warehouse."""

import os
import sys
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import TextIO

from warehouse.analysis.run import Run, read_runs
from warehouse.api import PathLike
from warehouse.errors import UsageError


def generate_report(
    model_displayname: str,
    path_dir: PathLike,
    filter_func: Callable[[Run], object] | None,
    subdir: PathLike,
    n: int = 2,
    overwrite: bool = False,
    file: TextIO | None = None,
    startfrom: int = 0,
) -> None:
    """Write up to `n` episodes of `path_dir/subdir` as TeX to `file`, or to standard output.

    The first `startfrom` episode folders are skipped, and the filter chooses among the rest.
    Pictures go to `images/<subdir>` under the working directory. Existing pictures are kept unless
    `overwrite` is true.
    """
    from warehouse.reports.appendix.fragment import TexFragment
    from warehouse.reports.appendix.pictures import image_folder, write_pictures

    if n < 0 or startfrom < 0:
        raise UsageError(f"n and startfrom count episodes, from 0 up; found {n} and {startfrom}.")
    passing = filter(filter_func, read_runs(Path(path_dir, subdir), skipped_folders=startfrom))
    fragment, folder = TexFragment(), image_folder(os.fspath(subdir))
    for run in islice(passing, n):
        pictures = write_pictures(run._flight, run._frames(), Path(), folder, overwrite=overwrite)
        text = fragment.episode(run._flight, pictures, str(model_displayname))
        (sys.stdout if file is None else file).write(text)
