"""Shows values as tables for people, or as JSON or CSV for programs."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from ladlang.values import Dataset, Listing, Result, RuleSet
from ladlang.values.display import brief
from ladlang.values.explanation import Explanation
from ladlang.values.text import printable
from ladlang.values.writing import csv_pieces, json_pieces

SHOWN_ROWS = 40
SHOWN_COLUMNS = 20


def table_lines(value: Any, rows: int = SHOWN_ROWS) -> Iterator[str]:
    if isinstance(value, Result):
        yield f"{value.query}: {value.status} ({value.algorithm}, {value.seconds:.3f} s)"
        lists = {name: each for name, each in value.shown.items() if isinstance(each, Listing)}
        plain = [[name, cell(each)] for name, each in value.shown.items() if name not in lists]
        yield from _indented(columns(plain))
        for name, listed in lists.items():
            heading, *lines = _list_lines(listed, rows)
            yield from _indented([f"{name}: " * (len(lists) > 1) + heading, *lines])
        yield from (f"  note: {printable(note)}" for note in value.notes)
    elif isinstance(value, Dataset):
        yield from _list_lines(value, rows)
        yield from _indented(["", *columns(description(value))])
    elif isinstance(value, Listing):
        yield from _list_lines(value, rows)
    elif isinstance(value, Explanation):
        yield from map(printable, str(value).split("\n"))
    else:
        yield printable(value) if isinstance(value, str) else brief(value, most=1000)


def _indented(lines: Iterable[str]) -> Iterator[str]:
    return (f"  {line}".rstrip() for line in lines)


def _list_lines(listed: Listing, rows: int) -> Iterator[str]:
    yield listed.summary()
    if isinstance(listed, RuleSet):  # Whole, since it is text to paste back into a program.
        yield from str(listed).split("\n")
        return
    rows = rows // 4 if isinstance(listed, Dataset) and len(listed) > rows else rows
    table = listed.take(slice(rows)).table()
    shown = list(table.by_name.values())[:SHOWN_COLUMNS]
    header = [[printable(each.name) for each in shown]] * (len(shown) > 1 or isinstance(listed, Dataset))
    cells = zip(
        *(["?" if each is None else cell(each) for each in column.to_list()] for column in shown), strict=True
    )
    yield from _indented(columns([*header, *cells]))
    left_out = {"rows": len(listed) - len(table), "columns": len(table.by_name) - len(shown)}
    if more := " and ".join(f"{count:,} more {what}" for what, count in left_out.items() if count):
        yield f"  ... {more}; `save` writes them all, and `where` narrows them"


def description(dataset: Dataset) -> list[list[str]]:
    """Each column's type, missing count and range, so that a misread shows at once."""
    rows = [["column", "type", "missing", "values"]]
    for name, column in dataset.by_name.items():
        role = {dataset.label: ", label", dataset.id: ", id"}.get(name, "")
        present = column.cells[~column.missing]
        if column.values is not None:
            extent = brief([column.values[at] for at in np.flatnonzero(np.bincount(present))], most=5)
        else:
            extent = f"{brief(present.min())} to {brief(present.max())}" if len(present) else ""
        rows.append([printable(name), column.kind + role, f"{len(column) - len(present):,}", extent])
    return rows


def cell(value: Any) -> str:
    if isinstance(value, str):
        return printable(value)
    return f"{value:.10g}" if type(value) is float else brief(value, most=100)


def columns(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """Rows of cells as aligned lines."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(map(str.ljust, row, widths)).rstrip()


def show_table(value: Any) -> None:
    print(*table_lines(value), sep="\n", flush=True)


def show_json(value: Any) -> None:
    sys.stdout.writelines(json_pieces(value if isinstance(value, Result | Explanation) else {"value": value}))
    print(flush=True)


def show_csv(value: Any) -> None:
    for piece in csv_pieces(list(map(vars, value.steps)) if isinstance(value, Explanation) else value):
        sys.stdout.write("\n".join(map(printable, piece.split("\n"))) if sys.stdout.isatty() else piece)
    sys.stdout.flush()
    if isinstance(value, Result):
        # Rows alone would hide that a list is not the whole answer.
        for note in [f"the status is {value.status}"] * (value.status != "exact") + list(value.notes):
            print(f"note: `{value.query}`: {printable(note)}", file=sys.stderr)


SHOW: dict[str, Callable[[Any], None]] = {"table": show_table, "json": show_json, "csv": show_csv}
