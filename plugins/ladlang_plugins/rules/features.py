"""Columns as at most 64 bins, so that any test of one is a word with a bit for each bin that passes."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ladlang.values import Column, Condition
from ladlang.values.arrays import Floats, Ints
from ladlang.values.conditions import Compare, CompareSum, Member, Missing, Not, Terms

Codes = NDArray[np.uint8]

BINS = 64
MISSING = 0
LOWEST = 1
OTHER = 1
"""In a nominal feature, the bin of the values that it does not name."""
FEWEST_CUTS = 12
MOST_CUTS = NAMED = BINS - 2
MOST_NAMED = 8 * NAMED


class Test(NamedTuple):
    """A feature, and a bit for each of its bins that passes. A `cut` takes the place of the bins' border."""

    feature: int
    mask: int
    cut: float | None = None

    @property
    def is_below(self) -> bool:
        """Whether a test of numbers passes the lowest."""
        return bool(self.mask & 1 << LOWEST)


@dataclass(frozen=True, eq=False)
class Ordered:
    """Each row's number in a column or a sum of columns. Bin i + 2 starts at `borders[i]`."""

    terms: Terms
    numbers: Floats
    borders: Floats
    is_fixed: bool
    """The column came cut into bins, and no other cuts are allowed."""

    @property
    def size(self) -> int:
        return len(self.borders) + 2

    @cached_property
    def ranks(self) -> tuple[Floats, Ints]:
        """The distinct numbers, with NaN last, and each row's place among them."""
        return np.unique(self.numbers, return_inverse=True)

    def codes(self) -> Codes:
        codes = (self.borders.searchsorted(self.numbers, side="right") + LOWEST).astype(np.uint8)
        codes[np.isnan(self.numbers)] = MISSING
        return codes

    def cut_of(self, test: Test) -> float | None:
        """None for a test of whether the cell is missing."""
        if test.cut is not None or test.mask in (1 << MISSING, (1 << self.size) - 2):
            return test.cut
        passing = test.mask.bit_count()
        return float(self.borders[passing - 1 if test.is_below else -passing])

    def condition(self, test: Test) -> Condition:
        name, cut, symbol = self.terms[0][1], self.cut_of(test), "<" if test.is_below else ">="
        if cut is None:
            return Missing(name) if test.mask == 1 << MISSING else Not(Missing(name))
        return Compare(name, symbol, cut) if len(self.terms) == 1 else CompareSum(self.terms, symbol, cut)


@dataclass(frozen=True, eq=False)
class Nominal:
    """Some values of a column, by their codes. Bin i + 2 holds `named[i]`."""

    column: Column
    named: Ints

    @property
    def size(self) -> int:
        return len(self.named) + 2

    def codes(self) -> Codes:
        bins = np.full(len(self.column.values or ()) + 1, OTHER, np.uint8)
        bins[self.named], bins[-1] = np.arange(2, self.size), MISSING
        return bins.take(self.column.cells)

    def condition(self, test: Test) -> Condition:
        name, values, mask = self.column.name, self.column.values or (), test.mask
        if mask == 1 << MISSING:
            return Missing(name)
        negated = bool(mask >> OTHER & 1)
        listed = [values[code] for at, code in enumerate(self.named, 2) if mask >> at & 1 != negated]
        if len(listed) == 1:
            return Compare(name, "!=" if negated else "==", listed[0])
        return Member(name, tuple(listed), negated) if listed else Not(Missing(name))


Feature = Ordered | Nominal


def features_of(column: Column, mass: Floats) -> list[Feature]:
    """One feature, or several for a column with more values than a word has bits."""
    if column.values is None or column.cuts is not None:
        return [ordered(((1.0, column.name),), column.numbers(), mass, column.cuts)]
    totals = np.bincount(column.cells.astype(np.intp) + 1, mass, len(column.values) + 1)[1:]
    named = np.flatnonzero(totals)
    if len(named) > NAMED:
        commonest = np.argsort(-totals, kind="stable")[:MOST_NAMED]
        named = np.sort(commonest[totals[commonest] > 1])
    return [Nominal(column, named[at : at + NAMED]) for at in range(0, max(1, len(named)), NAMED)]


def ordered(terms: Terms, numbers: Floats, mass: Floats, cuts: tuple[float, ...] | None = None) -> Ordered:
    """Bins of about equal mass, between the given cuts if there are any."""
    places = numbers
    if cuts is not None:
        places = np.where(np.isnan(numbers), np.nan, np.searchsorted(cuts, numbers, side="right"))
    order = places.argsort()
    rising = places[order]
    gaps = np.flatnonzero(rising[:-1] < rising[1:])
    passed = mass[order[: rising.searchsorted(np.nan)]].cumsum()
    # Few rows get few cuts, which leaves less room for luck. The cuts that are used are placed finely later.
    most = MOST_CUTS if cuts else min(MOST_CUTS, max(FEWEST_CUTS, int(mass.sum() ** 0.5)))
    if len(gaps) > most:
        wanted = passed[gaps].searchsorted(np.arange(1, most + 1) * (passed[-1] / (most + 1)))
        gaps = gaps[np.bincount(np.minimum(wanted, len(gaps) - 1)).nonzero()]
    if cuts is None:
        return Ordered(terms, numbers, rising[gaps + 1], is_fixed=False)
    middles = (rising[gaps] + rising[gaps + 1]) // 2
    return Ordered(terms, numbers, np.array(cuts, np.float64)[middles.astype(np.intp)], is_fixed=True)
