"""Choosing how to load a table file. Its content tells the format, whatever its name is."""

import os

from warehouse.files.compression import read_head
from warehouse.files.decoding import utf8_file
from warehouse.files.limits import MIB
from warehouse.files.scratch import Scratch
from warehouse.files.tables.cells import RowShapes, TableHead, check_length
from warehouse.files.tables.delimited import load_delimited
from warehouse.files.tables.json_objects import is_json, load_json
from warehouse.files.tables.parquet import load_parquet
from warehouse.files.tables.workbooks import write_sheet


def load_table(scratch: Scratch, path: str, shapes: RowShapes) -> TableHead:
    """Load a file, or a folder of Parquet files, into the table `cells`. Raises InputError."""
    magic = b"PAR1" if os.path.isdir(path) else read_head(path, 4)
    if magic == b"PAR1":
        return load_parquet(scratch, path)
    copy = os.path.join(scratch.folder, "table")
    if magic == b"PK\x03\x04":
        write_sheet(path, copy, shapes)
        return load_delimited(scratch, copy, shapes)._replace(unit="row", delimiter="")
    start = _copy_with_plain_line_ends(path, copy)
    if is_json(start):
        return load_json(scratch, copy, start)
    return load_delimited(scratch, copy, shapes)


def _copy_with_plain_line_ends(path: str, copy: str) -> str:
    """Copy a file's text, and return the start of it."""
    with (
        utf8_file(path) as readable,
        open(readable, encoding="utf-8") as file,
        open(copy, "w", encoding="utf-8") as target,
    ):
        block = start = file.read(MIB)
        lines = 0
        while block:
            check_length(lines := lines + block.count("\n"), "line")
            target.write(block)
            block = file.read(MIB)
    return start
