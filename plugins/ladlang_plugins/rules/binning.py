"""Choosing the bins of each column."""

import numpy as np

from ladlang.values import Column
from ladlang.values.arrays import Floats, Ints
from ladlang.values.conditions import Terms
from ladlang_plugins.rules.features import BINS, Feature, Nominal, Ordered

FEWEST_CUTS = 12
MOST_CUTS = NAMED = BINS - 2
MOST_NAMED = 8 * NAMED


class Binner:
    def __init__(self, labels: Ints, mass: Floats) -> None:
        self._labels, self._mass = labels, mass
        totals = np.bincount(labels, mass)
        # Half of the cuts are shared equally among the classes, so that a rare one has some near it.
        self._shares = mass * (1 + totals.mean() / totals[labels])
        # Few rows get few cuts, which leaves less room for luck. Those that are used are placed finely later.
        self._cuts = min(MOST_CUTS, max(FEWEST_CUTS, 2 * len(totals), int(mass.sum() ** 0.5)))

    def features(self, column: Column) -> list[Feature]:
        """One feature, or several for a column with more values than a word has bits."""
        if column.values is None:
            return [self.ordered(((1.0, column.name),), column.numbers())]
        if column.cuts is not None:
            places = np.where(column.missing, np.nan, column.cells)
            below, above = self._gaps(places, MOST_CUTS)
            borders = np.array(column.cuts, np.float64)[((below + above) // 2).astype(np.intp)]
            return [Ordered(((1.0, column.name),), column.numbers(), borders, is_fixed=True)]
        totals = np.bincount(column.cells.astype(np.intp) + 1, self._mass, len(column.values) + 1)[1:]
        named = np.flatnonzero(totals)
        if len(named) > NAMED:
            commonest = np.argsort(-totals, kind="stable")[:MOST_NAMED]
            named = np.sort(commonest[totals[commonest] > 1])
        return [Nominal(column, named[at : at + NAMED]) for at in range(0, max(1, len(named)), NAMED)]

    def ordered(self, terms: Terms, numbers: Floats) -> Ordered:
        return Ordered(terms, numbers, self._gaps(numbers, self._cuts)[1], is_fixed=False)

    def _gaps(self, numbers: Floats, most: int) -> tuple[Floats, Floats]:
        """The numbers below and above each cut: where the class changes or, if that is often, at quantiles."""
        order = numbers.argsort()
        rising = numbers[order]
        order = order[: rising.searchsorted(np.nan)]
        gaps = np.flatnonzero(rising[:-1] < rising[1:])
        if len(gaps) > most:
            changes = np.append(0, (np.diff(self._labels[order]) != 0).cumsum())
            ends = np.concatenate([[-1], gaps, [len(order) - 1]])
            borders = gaps[changes[ends[2:]] > changes[ends[:-2] + 1]]
            gaps = borders if len(borders) <= most else self._quantiles(order, gaps, most)
        return rising[gaps], rising[gaps + 1]

    def _quantiles(self, order: Ints, gaps: Ints, count: int) -> Ints:
        passed = self._shares[order].cumsum()
        wanted = passed[gaps].searchsorted(np.arange(1, count + 1) * (passed[-1] / (count + 1 + 1e-9)))
        return gaps[np.bincount(np.minimum(wanted, len(gaps) - 1)).nonzero()]
