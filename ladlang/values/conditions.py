"""Conditions on rows. One class evaluates and prints them for `where`, rules and mined patterns.

A test of a missing cell is false, and `Not` is plain negation.
"""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from ladlang.values.arrays import Flags, Floats
from ladlang.values.columns import Column, Value
from ladlang.values.dataset import Dataset
from ladlang.values.diagnostic import LadError
from ladlang.values.text import literal, quote_name

COMPARATORS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
Terms = tuple[tuple[float, str], ...]
"""A sum of columns, as (factor, name) pairs."""


class Condition(ABC):
    @abstractmethod
    def holds(self, dataset: Dataset) -> Flags:
        """Whether it holds, for each row."""

    def tests(self) -> Iterator["Test"]:
        """The comparisons, memberships and tests for missing cells that it is made of."""
        if isinstance(self, Test):
            yield self

    def columns(self) -> list[str]:
        return list(dict.fromkeys(name for test in self.tests() for name in test.names()))

    def size(self) -> int:
        """The number of tests, with each term of a sum counted."""
        return sum(len(test.names()) for test in self.tests())


@dataclass(frozen=True)
class Compare(Condition):
    column: str
    operator: str
    value: Value

    def names(self) -> list[str]:
        return [self.column]

    def holds(self, dataset: Dataset) -> Flags:
        column = dataset.column(self.column)
        if self.operator in ("==", "!="):
            return Member(self.column, (self.value,), self.operator == "!=").holds(dataset)
        compare = COMPARATORS[self.operator]
        if not isinstance(self.value, str):
            flags: Flags = compare(_numbers(column), self.value)
            return flags
        if column.has_numbers and not column.missing.all():
            raise _not_text(column, self.value)
        return _by_value(column, lambda each: compare(str(each), self.value))

    def __str__(self) -> str:
        return f"{quote_name(self.column)} {self.operator} {literal(self.value)}"


@dataclass(frozen=True)
class Member(Condition):
    column: str
    values: tuple[Value, ...]
    negated: bool = False

    def names(self) -> list[str]:
        return [self.column]

    def holds(self, dataset: Dataset) -> Flags:
        column = dataset.column(self.column)
        texts = [each for each in self.values if isinstance(each, str)]
        if column.raw is not None and not texts:
            column = column.raw
        if column.values is not None:
            find = finder(self.values)
            return _by_value(column, lambda each: (find(each) >= 0) != self.negated)
        if texts and not column.missing.all():
            raise _not_text(column, texts[0])
        numbers = [each for each in self.values if not isinstance(each, str)]
        found: Flags = np.isin(column.cells, numbers, invert=self.negated, kind="sort")
        return found & ~column.missing

    def __str__(self) -> str:
        return f"{quote_name(self.column)} {'not ' * self.negated}in [{', '.join(map(literal, self.values))}]"


@dataclass(frozen=True)
class Missing(Condition):
    column: str

    def names(self) -> list[str]:
        return [self.column]

    def holds(self, dataset: Dataset) -> Flags:
        return dataset.column(self.column).missing

    def __str__(self) -> str:
        return f"{quote_name(self.column)} is missing"


@dataclass(frozen=True)
class CompareSum(Condition):
    terms: Terms
    operator: str
    value: float

    def names(self) -> list[str]:
        return [name for _, name in self.terms]

    def holds(self, dataset: Dataset) -> Flags:
        columns = list(map(dataset.column, self.names()))
        if self.equates_two_columns() and not all(each.has_numbers for each in columns):
            left, right = (np.array(each.to_list(), object) for each in columns)
            flags: Flags = COMPARATORS[self.operator](left, right) & ~columns[0].missing & ~columns[1].missing
            return flags
        total = sum_of(self.terms, dataset)
        return np.asarray(COMPARATORS[self.operator](total, self.value) & ~np.isnan(total))

    def equates_two_columns(self) -> bool:
        return self.operator in ("==", "!=") and [factor for factor, _ in self.terms] == [1, -1] and not self.value

    def __str__(self) -> str:
        return f"{sum_text(self.terms)} {self.operator} {literal(self.value)}"


Test = Compare | Member | Missing | CompareSum


@dataclass(frozen=True)
class Contains(Condition):
    """That a cell, a list of events with spaces between, holds these events in a row. Rules do not use it."""

    column: str
    run: str

    def columns(self) -> list[str]:
        return [self.column]

    def holds(self, dataset: Dataset) -> Flags:
        def spaced(events: object) -> str:
            return f" {' '.join(str(events).split())} "

        run = spaced(self.run)
        return _by_value(dataset.column(self.column), lambda each: run in spaced(each))

    def __str__(self) -> str:
        return f"{literal(self.run)} in {quote_name(self.column)}"


@dataclass(frozen=True)
class Not(Condition):
    inner: Condition

    def tests(self) -> Iterator[Test]:
        return self.inner.tests()

    def columns(self) -> list[str]:
        return self.inner.columns()

    def holds(self, dataset: Dataset) -> Flags:
        return ~self.inner.holds(dataset)

    def __str__(self) -> str:
        return (
            f"{quote_name(self.inner.column)} is not missing"
            if isinstance(self.inner, Missing)
            else f"not ({self.inner})"
        )


@dataclass(frozen=True)
class Junction(Condition):
    parts: tuple[Condition, ...]

    def tests(self) -> Iterator[Test]:
        return (test for part in self.parts for test in part.tests())

    def columns(self) -> list[str]:
        return list(dict.fromkeys(name for part in self.parts for name in part.columns()))


class And(Junction):
    """With no parts it is `true`."""

    def holds(self, dataset: Dataset) -> Flags:
        flags = np.ones(len(dataset), np.bool_)
        for part in self.parts:
            flags &= part.holds(dataset)
        return flags

    def __str__(self) -> str:
        texts: list[str] = []
        for before, part in pairwise((None, *self.parts)):
            if isinstance(before, Compare | CompareSum) and _is_upper_end(before, part):
                texts[-1] = f"{literal(before.value)} {MIRRORED[before.operator]} {part}"
            else:
                texts.append(f"({part})" if isinstance(part, Or) else str(part))
        return " and ".join(texts) or "true"


class Or(Junction):
    """With no parts it is `false`."""

    def holds(self, dataset: Dataset) -> Flags:
        return ~And(tuple(map(Not, self.parts))).holds(dataset)

    def __str__(self) -> str:
        return " or ".join(map(str, self.parts)) or "false"


def all_of(parts: Iterable[Condition]) -> Condition:
    """A conjunction with no needless nesting. A lower end followed by an upper end prints as a chain."""
    flat = [each for part in parts for each in (part.parts if isinstance(part, And) else (part,))]
    return flat[0] if len(flat) == 1 else And(tuple(flat))


def has_value(column: Column, code: int) -> Condition:
    """That a nominal column has its value of this index. A bin speaks of the numbers that it was cut from."""
    assert column.values is not None
    if column.cuts is None:
        return Compare(column.name, "==", column.values[code])
    ends = [(">=", column.cuts[code - 1 : code] if code else ()), ("<", column.cuts[code : code + 1])]
    tests = [Compare(column.name, symbol, cut) for symbol, cuts in ends for cut in cuts]
    return all_of(tests) if tests else Not(Missing(column.name))


def values_in(test: Test) -> tuple[Value, ...]:
    """The constants that a test compares with."""
    return () if isinstance(test, Missing) else test.values if isinstance(test, Member) else (test.value,)


def sum_of(terms: Terms, dataset: Dataset) -> Floats:
    """Added from left to right, as the exported SQL and Python add them."""
    total = np.zeros(len(dataset))
    with np.errstate(all="ignore"):
        for factor, name in terms:
            total += factor * _numbers(dataset.column(name))
    return total


def sum_text(terms: Terms, name_text: Callable[[str], str] = quote_name) -> str:
    signed = [
        f"{'-' if factor < 0 else '+'} {f'{literal(abs(factor))} * ' * (abs(factor) != 1)}{name_text(name)}"
        for factor, name in terms
    ]
    return " ".join([signed[0].replace(" ", "", 1).removeprefix("+"), *signed[1:]])


def finder(values: Sequence[Value]) -> Callable[[Value], int]:
    """Gives a value's index among these, or -1. Files spell 2 as "2" and true as "TRUE", so those match."""
    exact = {value: at for at, value in reversed(list(enumerate(values)))}
    spelled = {(isinstance(value, str), _spelling(value)): at for value, at in exact.items()}
    return lambda value: exact.get(value, spelled.get((not isinstance(value, str), _spelling(value)), -1))


def _spelling(value: Value) -> str:
    text = value if isinstance(value, str) else literal(value)
    return {"true": "1", "false": "0"}.get(text.lower(), text)


def _is_upper_end(lower: Compare | CompareSum, upper: object) -> bool:
    if not isinstance(upper, Compare | CompareSum) or lower.operator[0] != ">" or upper.operator[0] != "<":
        return False
    left, right = (each.column if isinstance(each, Compare) else each.terms for each in (lower, upper))
    return left == right


def _by_value(column: Column, test: Callable[[Value], bool]) -> Flags:
    column = column.as_nominal()
    return np.array([*map(test, column.values or ()), False], np.bool_).take(column.cells)


def _numbers(column: Column) -> Floats:
    if not column.has_numbers:
        example = next(each for each in column.values or () if isinstance(each, str))
        raise LadError(f"`{column.name}` holds text, such as {literal(example)}, so it cannot be used as a number")
    return column.numbers()


def _not_text(column: Column, text: str) -> LadError:
    return LadError(f"`{column.name}` holds numbers, so it cannot be compared with the text {literal(text)}")
