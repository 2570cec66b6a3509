"""Columns as at most 64 bins, so that any test of one is a word with a bit for each bin that passes."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ladlang.toolkit.cuts import shortest_cut
from ladlang.values import Column, Condition
from ladlang.values.arrays import Floats, Ints
from ladlang.values.conditions import Compare, CompareSum, Member, Missing, Not, Terms, all_of

Codes = NDArray[np.uint8]

BINS = 64
MISSING = 0
OTHER = 1
"""In a nominal feature, the bin of the values that it does not name."""
NAMED = BINS - 2
MOST_NAMED = 8 * NAMED


@dataclass(frozen=True, eq=False)
class Ordered:
    """Numbers, or a sum of columns. The cut after bin i + 1 lies in the gap `below[i] < cut <= above[i]`."""

    terms: Terms
    below: Floats
    above: Floats
    is_given: bool = False
    """`above` holds the very cuts of a column that came cut into bins."""

    @property
    def size(self) -> int:
        return len(self.above) + 2

    def codes(self, numbers: Floats) -> Codes:
        codes = self.above.searchsorted(numbers, side="right").astype(np.uint8) + np.uint8(1)
        codes[np.isnan(numbers)] = MISSING
        return codes

    def condition(self, mask: int) -> Condition:
        name = self.terms[0][1]
        if mask == 1 << MISSING:
            return Missing(name)
        lowest, highest = (mask & -mask).bit_length() - 1, mask.bit_length() - 1
        ends = [(">=", lowest - 2)] * (lowest > 1) + [("<", highest - 1)] * (highest < self.size - 1)
        return all_of([self._compare(symbol, gap) for symbol, gap in ends] or [Not(Missing(name))])

    def _compare(self, symbol: str, gap: int) -> Condition:
        below, above = float(self.below[gap]), float(self.above[gap])
        cut = above if self.is_given else shortest_cut(below, above)
        if len(self.terms) > 1:
            return CompareSum(self.terms, symbol, cut)
        return Compare(self.terms[0][1], symbol, cut)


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

    def condition(self, mask: int) -> Condition:
        name, values = self.column.name, self.column.values or ()
        if mask == 1 << MISSING:
            return Missing(name)
        negated = bool(mask >> OTHER & 1)
        listed = [values[code] for at, code in enumerate(self.named, 2) if mask >> at & 1 != negated]
        if len(listed) == 1:
            return Compare(name, "!=" if negated else "==", listed[0])
        return Member(name, tuple(listed), negated) if listed else Not(Missing(name))


Feature = Ordered | Nominal


def features_of(column: Column, counts: Floats | None) -> list[tuple[Feature, Codes]]:
    """The features of a column, each with the bin of every row."""
    if column.values is None or column.cuts is not None:
        return [ordered(((1.0, column.name),), column.numbers(), counts, column.cuts)]
    mass = np.bincount(column.cells.astype(np.intp) + 1, counts, len(column.values) + 1)[1:]
    named = np.flatnonzero(mass)
    if len(named) > NAMED:
        commonest = np.argsort(-mass, kind="stable")[:MOST_NAMED]
        named = np.sort(commonest[mass[commonest] > 1])
    parts = [Nominal(column, named[at : at + NAMED]) for at in range(0, max(1, len(named)), NAMED)]
    return [(each, each.codes()) for each in parts]


def ordered(
    terms: Terms, numbers: Floats, counts: Floats | None, cuts: tuple[float, ...] | None = None
) -> tuple[Feature, Codes]:
    """Bins of about equal counts, between the given cuts if there are any."""
    places = numbers
    if cuts is not None:
        places = np.where(np.isnan(numbers), np.nan, np.searchsorted(cuts, numbers, side="right"))
    order = None if counts is None else places.argsort()
    rising = np.sort(places) if order is None else places[order]
    gaps = np.flatnonzero(rising[:-1] < rising[1:])
    if len(gaps) > CUTS:
        known = rising.searchsorted(np.nan)
        passed = np.arange(1.0, known + 1) if counts is None else counts[order].cumsum()
        wanted = passed[gaps].searchsorted(_quantiles() * passed[known - 1])
        gaps = gaps[np.bincount(np.minimum(wanted, len(gaps) - 1)).nonzero()]
    below, above = rising[gaps], rising[gaps + 1]
    if cuts is not None:
        above = np.array(cuts, np.float64)[((below + above) // 2).astype(np.intp)]
    feature = Ordered(terms, below, above, cuts is not None)
    return feature, feature.codes(numbers)


CUTS = 62


def _quantiles() -> Floats:
    return np.arange(1, CUTS + 1) / (CUTS + 1)
