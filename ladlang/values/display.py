"""Values as short text, and as tables of rows."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np

from ladlang.values.patterns import PatternSet
from ladlang.values.result import Duration, Result
from ladlang.values.text import plural, printable, quote

BRIEF_ITEMS = 20


def number_text(number: float) -> str:
    """The shortest text that reads back as this number."""
    if isinstance(number, int | np.integer):
        from decimal import Decimal

        return str(Decimal(int(number)))  # str() refuses an integer of more than 4,300 digits.
    return repr(float(number)).removesuffix(".0")


def rough(count: int) -> str:
    """A count that may be astronomical."""
    return f"{count:,}" if count < 10**15 else f"10^{math.log10(count):.0f}"


def brief(value: Any) -> str:
    """A value on one line, much as a program would write it."""
    match value:
        case None:
            return "null"
        case bool() | np.bool_():
            return str(bool(value)).lower()
        case str():
            return quote(value)
        case Duration():
            return str(value)
        case int() | float() | np.number():
            return number_text(value)  # type: ignore[arg-type]
        case Result():
            shown = {name: each for name, each in value.fields.items() if each is not None}
            return f"{value.query} ({value.status}): {brief(shown)}"
        case Mapping():
            return ", ".join(f"{printable(str(name))} = {brief(each)}" for name, each in value.items())
        case list() | tuple():
            more = [f"... ({len(value):,} in all)"] * (len(value) > BRIEF_ITEMS)
            return "[" + ", ".join([*map(brief, islice(value, BRIEF_ITEMS)), *more]) + "]"
    return printable(repr(value))


def is_listed(value: Any) -> bool:
    """Whether a value is shown as a table of its own."""
    return isinstance(value, PatternSet)


def summary(value: PatternSet) -> str:
    """The line above a listed value."""
    parts = [f"{plural(len(value), 'pattern')} of {plural(value.width, 'position')}"]
    if value.outputs > 1:
        parts.append(plural(value.outputs, "output"))
    if len(value):
        gaps = value.gaps
        parts.append(f"gaps: least {gaps.min()}, greatest {gaps.max()}, mean {gaps.mean():.2f}")
    if value.has_dont_cares:
        parts.append("with don't-cares")
    return "; ".join(parts)


def tabulate(value: Any) -> tuple[Sequence[str], Iterable[Sequence[Any]]]:
    """Any value as a header and rows: a result's list if it has one, else one row of its fields."""
    if isinstance(value, Result):
        listed = [each for each in (value.value, *value.fields.values()) if is_listed(each)]
        return tabulate(listed[0] if listed else value.as_dict())
    if isinstance(value, PatternSet):
        return ["pattern", "outputs"][: 1 + (value.outputs > 1)], (line.split() for line in value)
    if isinstance(value, Mapping):
        return list(map(str, value)), [list(value.values())]
    return ["value"], ([each] for each in (value if isinstance(value, list | tuple) else [value]))
