"""Values as JSON and as CSV, a batch at a time so that huge lists stream."""

import dataclasses
import json
import math
import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ladlang.values.columns import Column, Value
from ladlang.values.conditions import Condition
from ladlang.values.display import tables_of
from ladlang.values.graphs import Graph, graph_parts
from ladlang.values.listing import Listing
from ladlang.values.result import Result
from ladlang.values.text import literal

FORMULA = re.compile(r"'*[=+\-@\t\r]")
"""A spreadsheet would run text that starts like this. An apostrophe in front keeps it text."""


def json_pieces(value: Any) -> Iterator[str]:
    if isinstance(value, Result):
        yield from json_pieces(value.as_dict() | ({"notes": value.notes} if value.notes else {}))
    elif isinstance(value, Graph):
        yield from json_pieces(graph_parts(value))
    elif isinstance(value, Listing):
        yield "["
        for index, batch in enumerate(value.batches()):
            yield ", " * bool(index) + _json_items(batch.items())[1:-1]
        yield "]"
    elif isinstance(value, Mapping | list | tuple):
        named = isinstance(value, Mapping)
        yield "{" if named else "["
        for index, each in enumerate(value):
            yield ", " * bool(index)
            if named:
                yield json.dumps(each if isinstance(each, str) else literal(each)) + ": "
            yield from json_pieces(value[each] if named else each)
        yield "}" if named else "]"
    elif dataclasses.is_dataclass(value) and not isinstance(value, Condition):
        yield from json_pieces(vars(value))
    elif isinstance(value, np.generic | np.ndarray):
        yield from json_pieces(value.tolist())
    elif isinstance(value, float) and not math.isfinite(value):
        yield "null" if math.isnan(value) else "1e999" if value > 0 else "-1e999"
    else:
        yield literal(value) if type(value) is int else json.dumps(value, default=str)


def _json_items(items: list[Any]) -> str:
    try:
        return json.dumps(items, default=str, allow_nan=False)
    except ValueError:  # Infinities need the slow way.
        return "".join(json_pieces(items))


def csv_pieces(value: Any, delimiter: str = ",") -> Iterator[str]:
    needs_quotes = re.compile(f'[{re.escape(delimiter)}";\t\r\n]').search

    def cell(content: Value) -> str:
        if not isinstance(content, str):
            return literal(content)
        text = "'" + content if FORMULA.match(content) else content
        return '"' + text.replace('"', '""') + '"' if needs_quotes(text) else text

    def cells(column: Column) -> list[str]:
        nominal = column.as_nominal()
        values = nominal.values or ()
        used, codes = (
            np.unique(nominal.cells, return_inverse=True)
            if len(values) > len(column)
            else (np.append(np.arange(len(values)), -1), nominal.cells)
        )
        return list(
            np.array([cell(values[at]) if at >= 0 else "" for at in used.tolist()], object)[codes].tolist()
        )

    for index, table in enumerate(tables_of(value)):
        rows = list(map(delimiter.join, zip(*map(cells, table.by_name.values()), strict=True)))
        # A reader would skip a row with nothing in it.
        blank = delimiter * (len(table.by_name) - 1)
        lines = [delimiter.join(map(cell, table.columns))] * (not index) + [
            row if row != blank else f"?{blank}" for row in rows
        ]
        yield "\n".join([*lines, ""])
