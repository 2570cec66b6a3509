"""All maximal pure patterns of a class, for small tables. A set of rows is a Python integer."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ladlang.plugin import Context
from ladlang.toolkit.cuts import shortest_cut
from ladlang.values import Column, Condition
from ladlang.values.arrays import Flags
from ladlang.values.conditions import Compare, Member, Missing, Not, all_of

EFFORT = 1_500_000
"""The operations on sets after which the listing gives up."""


class Literal(NamedTuple):
    """A test that fails a row, by its code in a column, and passes as much else as a test can."""

    column: int
    operator: str
    code: int
    passes: int


def as_set(flags: Flags) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


class Patterns:
    def __init__(self, columns: list[Column]) -> None:
        # Conditions compare floats, which do not tell all large whole numbers apart.
        self._columns = [Column(each.name, each.numbers()) if each.is_numeric else each for each in columns]
        self._codes = [column.codes() for column in self._columns]
        self._failing: dict[int, list[Literal]] = {}

    def maximal(self, context: Context, own: int, others: int) -> dict[int, tuple[Literal, ...]] | None:
        """For each largest set of own rows that a pure pattern holds, a pattern; or None if they are too many.

        A pattern that holds a row of another class must take one of the tests that fail it.
        """
        found: dict[int, tuple[Literal, ...]] = {}
        stack: list[tuple[int, int, tuple[Literal, ...]]] = [(own, others, ())]
        seen, effort = {own}, 0
        while stack:
            context.check()
            inside, wrong, pattern = stack.pop()
            effort += len(found) // 4 + 8 * len(self._columns)
            if effort > EFFORT:
                return None
            if any(inside & each == inside for each in found):
                continue
            if not wrong:
                found = {each: found[each] for each in found if each & inside != each} | {inside: pattern}
                continue
            literals = self._literals_failing(wrong.bit_length() - 1)
            free = [each for each in literals if inside & each.passes == inside]
            for each in free[:1] or sorted(literals, key=lambda each: (inside & each.passes).bit_count()):
                left = inside & each.passes
                if free or (left and left not in seen):
                    seen.add(left)
                    stack.append((left, wrong & each.passes, (*pattern, each)))
        return found

    def condition(self, pattern: tuple[Literal, ...], others: int) -> Condition:
        """Without the tests that the rest make needless."""
        kept = list(pattern)
        for literal in pattern:
            wrong = others
            for each in kept:
                wrong &= -1 if each is literal else each.passes
            if not wrong:
                kept.remove(literal)
        columns = sorted({each.column for each in kept})
        return all_of(test for at in columns for test in self._tests(at, [e for e in kept if e.column == at]))

    def _literals_failing(self, row: int) -> list[Literal]:
        if row not in self._failing:
            self._failing[row] = [
                Literal(at, operator, int(codes[row]), as_set(flags))
                for at, codes in enumerate(self._codes)
                for operator, flags in self._choices(at, codes[row])
                if flags.any()
            ]
        return self._failing[row]

    def _choices(self, at: int, code: int) -> list[tuple[str, Flags]]:
        column, codes = self._columns[at], self._codes[at]
        known = codes >= 0
        if code < 0:
            return [("known", known)]
        if column.values is not None and column.cuts is None:
            return [("!=", known & (codes != code)), ("missing", ~known)]
        return [("<", known & (codes < code)), (">=", codes > code), ("missing", ~known)]

    def _tests(self, at: int, literals: list[Literal]) -> Iterator[Condition]:
        column = self._columns[at]
        values = column.as_nominal().values or ()
        if banned := {each.code for each in literals if each.operator == "!="}:
            allowed = set(self._codes[at].tolist()) - banned - {-1}
            negated = len(banned) < len(allowed)
            listed = tuple(values[code] for code in sorted(banned if negated else allowed))
            one = Compare(column.name, "!=" if negated else "==", listed[0])
            yield one if len(listed) == 1 else Member(column.name, listed, negated)
        for each in sorted(literals, key=lambda each: each.operator == "<"):
            if each.operator in ("<", ">="):
                gap = each.code - (each.operator == "<")
                cut = column.cuts[gap] if column.cuts else shortest_cut(*map(float, values[gap : gap + 2]))
                yield Compare(column.name, each.operator, cut)
            elif each.operator != "!=":
                yield Missing(column.name) if each.operator == "missing" else Not(Missing(column.name))
