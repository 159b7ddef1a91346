"""A TeX fragment straight from a run's folder."""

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
    """Write TeX on up to `n` episodes of `path_dir/subdir` to `file`, by default standard output.

    They are those that pass the filter, less the first `startfrom` of them. Pictures go to
    `images/<subdir>` under the working directory; those already there are kept unless `overwrite`.
    """
    from warehouse.reports.appendix.fragment import Fragment
    from warehouse.reports.appendix.pictures import image_folder, write_pictures

    if n < 0 or startfrom < 0:
        raise UsageError(f"n and startfrom count episodes, from 0 up; found {n} and {startfrom}.")
    passing = (
        run for run in read_runs(Path(path_dir, subdir)) if filter_func is None or filter_func(run)
    )
    fragment, folder = Fragment(), image_folder(os.fspath(subdir))
    for run in islice(passing, startfrom, startfrom + n):
        pictures = write_pictures(run._flight, run._frames(), Path(), folder, overwrite=overwrite)
        text = fragment.episode(run._flight, pictures, str(model_displayname))
        (sys.stdout if file is None else file).write(text)
