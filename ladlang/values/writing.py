"""Values as JSON and as CSV, a piece at a time so that huge lists stream."""

import csv
import dataclasses
import json
import math
import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any, TextIO

import numpy as np

from ladlang.values.display import brief, is_listed, number_text, tabulate
from ladlang.values.result import Result

ROWS_AT_ONCE = 1 << 13
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def json_pieces(value: Any) -> Iterator[str]:
    if isinstance(value, Result):
        yield from json_pieces(value.as_dict() | ({"notes": value.notes} if value.notes else {}))
    elif is_listed(value):
        items, separator = iter(value), ""
        yield "["
        while batch := list(islice(items, ROWS_AT_ONCE)):
            yield separator + json.dumps(batch)[1:-1]
            separator = ", "
        yield "]"
    elif isinstance(value, Mapping | list | tuple):
        named = isinstance(value, Mapping)
        yield "{" if named else "["
        for index, each in enumerate(value):
            yield ", " * bool(index) + f"{json.dumps(str(each))}: " * named
            yield from json_pieces(value[each] if named else each)
        yield "}" if named else "]"
    elif dataclasses.is_dataclass(value):
        yield from json_pieces(vars(value))
    else:
        yield _json_scalar(value.item() if isinstance(value, np.generic) else value)


def _json_scalar(value: Any) -> str:
    if isinstance(value, float) and not math.isfinite(value):
        return "null"
    return number_text(value) if type(value) is int else json.dumps(value, default=str)


def write_csv(value: Any, stream: TextIO, delimiter: str = ",") -> None:
    header, rows = tabulate(value)
    writer = csv.writer(stream, delimiter=delimiter, lineterminator="\n")
    writer.writerow(map(_cell, header))
    writer.writerows(map(_cell, row) for row in rows)


def _cell(value: Any) -> str:
    text = value if isinstance(value, str) else "" if value is None else brief(value)
    # A spreadsheet would run text that starts like a formula; the apostrophe keeps it text.
    return "'" + text if isinstance(value, str | Mapping) and _FORMULA.match(text) else text
