"""Where values came from, so that the steps that made a model can be replayed on other rows."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

FIELD, ITEM, WHERE = ".", "[]", "where"
"""Steps that are not queries. Their arguments are a value and a field's name, an index or a condition."""


@dataclass(frozen=True)
class Record:
    """How a value was made: enough to ask the same again. A `blind` step learns nothing from the rows."""

    query: str
    arguments: tuple[Any, ...]
    options: Mapping[str, Any] = field(default_factory=dict)
    using: str | None = None
    blind: bool = False


class Traced:
    origin: Record | None = None


class TracedList(Traced, list[Any]):
    pass


class TracedText(Traced, str):
    pass


def traced(value: Any, origin: Record) -> Any:
    """A shallow copy that knows its origin, for the kinds of value that can carry what was learned."""
    if isinstance(value, Traced):
        marked = copy.copy(value)
    elif isinstance(value, list | str):
        marked = TracedList(value) if isinstance(value, list) else TracedText(value)
    else:
        return value
    object.__setattr__(marked, "origin", origin)
    return marked


def part_of(whole: Any, step: str, key: Any, part: Any) -> Any:
    """A field or an item, which knows its whole."""
    return traced(part, Record(step, (whole, key), blind=True))
