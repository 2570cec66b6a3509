"""Shows values as tables for people, or as JSON or CSV for programs."""

import sys
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

from ladlang.values import Result
from ladlang.values.display import brief, is_listed, summary, tabulate
from ladlang.values.explanation import Explanation
from ladlang.values.text import printable
from ladlang.values.writing import json_pieces, write_csv

SHOWN_ROWS = 40


def table_lines(value: Any, rows: int = SHOWN_ROWS) -> Iterator[str]:
    if isinstance(value, Result):
        yield f"{value.query}: {value.status} ({value.algorithm}, {value.seconds:.3f} s)"
        plain = {name: each for name, each in value.shown.items() if not is_listed(each)}
        yield from (f"  {line}" for line in columns([[name, _cell(each)] for name, each in plain.items()]))
        for listed in filter(is_listed, value.fields.values()):
            yield from (f"  {line}" for line in table_lines(listed, rows))
        yield from (f"  note: {printable(note)}" for note in value.notes)
    elif is_listed(value):
        yield summary(value)
        _, every_row = tabulate(value)
        yield from (
            f"  {line}" for line in columns([list(map(_cell, row)) for row in islice(every_row, rows)])
        )
        if len(value) > rows:
            yield f"  ... {len(value) - rows:,} more; `save` or `--format csv` gives them all"
    elif isinstance(value, Explanation):
        yield from map(printable, str(value).split("\n"))
    else:
        yield printable(value) if isinstance(value, str) else brief(value)


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return printable(value)
    return f"{value:.6g}" if type(value) is float else brief(value)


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
    write_csv(str(value).split("\n") if isinstance(value, Explanation) else value, sys.stdout)
    sys.stdout.flush()
    if isinstance(value, Result):
        # Rows alone would hide that a list is not the whole answer.
        for note in [f"the status is {value.status}"] * (value.status != "exact") + list(value.notes):
            print(f"note: `{value.query}`: {printable(note)}", file=sys.stderr)


SHOW: dict[str, Callable[[Any], None]] = {"table": show_table, "json": show_json, "csv": show_csv}
