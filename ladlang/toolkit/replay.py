"""Makes a value again as if some rows had never been loaded."""

from typing import Any

import numpy as np

from ladlang.control import Context
from ladlang.values import Dataset, Record, Result
from ladlang.values.arrays import Ints
from ladlang.values.filtering import filtered
from ladlang.values.origins import FIELD, ITEM, WHERE, Traced


def origin_of(value: Any) -> Record | None:
    if isinstance(value, Record):
        return value
    return value.record if isinstance(value, Result) else value.origin if isinstance(value, Traced) else None


def inputs_of(value: Any) -> list[Any]:
    if origin := origin_of(value):
        return [*origin.arguments, *origin.options.values()]
    return list(value) if isinstance(value, list) else []


def is_learned(value: Any) -> bool:
    """Whether a step on the way to this value looked at the rows of a dataset."""
    origin = origin_of(value)
    looks = origin is not None and not origin.blind and first_dataset(origin) is not None
    return looks or any(map(is_learned, inputs_of(value)))


def first_dataset(value: Any) -> Dataset | None:
    """The nearest dataset that the value was made from."""
    for each in inputs_of(value):
        if (found := each if isinstance(each, Dataset) else first_dataset(each)) is not None:
            return found
    return None


class Replay:
    def __init__(self, context: Context, hidden_rows: Ints) -> None:
        self._context = context
        self._hidden_rows = hidden_rows
        self._again: dict[int, Any] = {}

    def of(self, value: Any) -> Any:
        key = origin_of(value) or value
        if id(key) not in self._again:
            self._again[id(key)] = self._made_again(value)
        return self._again[id(key)]

    def _made_again(self, value: Any) -> Any:
        if not is_learned(value):
            return value.take(~np.isin(value.row_numbers(), self._hidden_rows)) if isinstance(value, Dataset) else value
        if (origin := origin_of(value)) is None:
            return list(map(self.of, value))
        arguments = list(map(self.of, origin.arguments))
        if origin.query == FIELD:
            whole, name = arguments
            return whole[name] if isinstance(whole, dict) else getattr(whole, name)
        if origin.query == ITEM:
            return arguments[0][arguments[1]]
        if origin.query == WHERE:
            return filtered(*arguments)
        options = {name: self.of(each) for name, each in origin.options.items()}
        answer = self._context.ask(origin.query, *arguments, using=origin.using, **options)
        self._context.check()
        return answer
