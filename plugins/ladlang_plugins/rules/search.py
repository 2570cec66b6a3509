"""Beam search for the pattern whose vote would lower the loss most, less its price.

Each row has a `slope` and a `curve`: a vote of v on it gains `slope * v - curve * v * v / 2`. A histogram
of the two over a pattern's rows prices every test that could extend it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ladlang.control import Context, helper, kernel
from ladlang.control.words import FULL, ONE, ZERO, popcount
from ladlang.toolkit.bitsets import bit
from ladlang.values.arrays import Flags, Floats, Ints, Words
from ladlang_plugins.rules.features import BINS, MISSING, OTHER, Codes, Test
from ladlang_plugins.rules.gains import CLOSE, VALUE_COST, Aim, Goal, best_cut, best_list, gain_of
from ladlang_plugins.rules.table import Pattern, Table

LONGEST = 6
WIDTH = 6
WORTH, COST, SLOPE, LENGTH = range(4)

Bins = tuple[Codes, Ints, Flags, Floats]
Beam = tuple[Ints, Words, Floats]
"""For each pattern: the features of its tests, their masks, and its WORTH, COST, SLOPE and LENGTH."""


class Found(NamedTuple):
    pattern: Pattern
    cost: float
    gain: float


class Searcher:
    """Holds the arrays that searches of one table work in."""

    def __init__(self, context: Context, table: Table) -> None:
        self._context, self._features = context, table.features
        self._bins = table.codes, table.sizes, table.is_ordered, table.costs
        self._room = np.empty(len(table.labels), np.int64), np.empty((len(table.features), BINS, 2))
        self._beams = _beam(max(WIDTH, LONGEST + 1)), _beam(WIDTH), _beam(1)

    def best(self, slopes: Floats, curves: Floats, goal: Goal, seeds: Sequence[Pattern], levels: int) -> Found:
        """The best of the seeds and of what up to `levels` more tests make of them. A tie goes to the first."""
        (features, masks, figures), _, best = self._beams
        for at, seed in enumerate(seeds):
            figures[at, LENGTH] = len(seed)
            for place, test in enumerate(seed):
                features[at, place], masks[at, place] = test.feature, test.mask
        features, masks, figures = best
        figures[0], count = (-np.inf, 0, 0, 0), len(seeds)
        for level in range(levels):
            self._context.check()
            count, improved = _descend(self._bins, slopes, curves, goal[:], count, self._beams, self._room)
            if level and not improved:
                break
        worth, cost, _, length = figures[0].tolist()
        pattern = tuple(map(Test, features[0, : int(length)].tolist(), masks[0].tolist()))
        return Found(pattern, cost, worth + goal.price * cost)

    def best_pair(self, slopes: Floats, curves: Floats, goal: Goal) -> Found:
        """The best test to go with either half of any feature, or with one of its first values."""
        seeds = [(Test(at, mask),) for at, feature in enumerate(self._features) for mask in feature.openings()]
        batches = (seeds[at : at + WIDTH] for at in range(0, len(seeds), WIDTH))
        found = [self.best(slopes, curves, goal, batch, 1) for batch in batches]
        return max(found, key=lambda each: each.gain - goal.price * each.cost, default=Found((), 0.0, 0.0))


def _beam(width: int) -> Beam:
    return np.zeros((width, LONGEST), np.int64), np.zeros((width, LONGEST), np.uint64), np.zeros((width, 4))


@kernel
def _descend(
    bins: Bins,
    slopes: Floats,
    curves: Floats,
    goal: Aim,
    count: int,
    beams: tuple[Beam, Beam, Beam],
    room: tuple[Ints, Floats],
) -> tuple[int, bool]:
    """Replace the parents by their best children. Returns their number, and whether one is the best so far."""
    (parents, children, best), (rows, histogram) = beams, room
    for child in range(len(children[2])):
        children[2][child, WORTH] = -np.inf
    for parent in range(count):
        size = _rows_of(bins, parents, parent, rows)
        slope, curve = _fill(bins, slopes, curves, rows, size, histogram)
        figures = parents[2][parent]
        figures[SLOPE], figures[WORTH] = slope, gain_of(slope, curve, goal) - goal[0] * figures[COST]
        if figures[LENGTH] > 0:
            _keep_better(best, parents, parent)
        if figures[LENGTH] < LONGEST:
            _extend(bins, histogram, goal, parents, parent, children)
    count, improved = 0, False
    for child in range(len(children[2])):
        if children[2][child, WORTH] > -np.inf:
            improved |= _keep_better(best, children, child)
            _copy(parents, count, children, child)
            count += 1
    return count, improved


@helper(inline=False)
def _rows_of(bins: Bins, beam: Beam, at: int, rows: Ints) -> int:
    """List a pattern's rows and count them. It also sets the pattern's cost."""
    codes, sizes, is_ordered, costs = bins
    size, cost = len(codes), 0.0
    for row in range(size):
        rows[row] = row
    for place in range(int(beam[2][at, LENGTH])):
        feature, mask, kept = beam[0][at, place], beam[1][at, place], 0
        for index in range(size):
            row = rows[index]
            rows[kept] = row
            kept += popcount(mask >> np.uint64(codes[row, feature]) & ONE)
        size = kept
        cost += costs[feature]
        if not is_ordered[feature]:
            listed = sizes[feature] - 1 - popcount(mask) if mask & bit(OTHER) else popcount(mask)
            cost += VALUE_COST * max(0, listed - 1)
    beam[2][at, COST] = cost
    return size


@helper(inline=False)
def _fill(bins: Bins, slopes: Floats, curves: Floats, rows: Ints, size: int, histogram: Floats) -> tuple[float, float]:
    codes, sizes, _, _ = bins
    for feature in range(len(sizes)):
        for code in range(sizes[feature]):
            histogram[feature, code, 0] = histogram[feature, code, 1] = 0.0
    all_slope = all_curve = 0.0
    for index in range(size):
        row = np.uint64(rows[index])
        slope, curve = slopes[row], curves[row]
        all_slope += slope
        all_curve += curve
        for feature in range(len(sizes)):
            code = codes[row, feature]
            histogram[feature, code, 0] += slope
            histogram[feature, code, 1] += curve
    return all_slope, all_curve


@helper(inline=False)
def _extend(bins: Bins, histogram: Floats, goal: Aim, parents: Beam, parent: int, children: Beam) -> None:
    """Offer the best tests of each feature, one for each side, and those for missing cells."""
    _, sizes, is_ordered, costs = bins
    floor = _worst(children[2])[1]
    for feature in range(len(sizes)):
        sums, size = histogram[feature], sizes[feature]
        known = FULL >> np.uint64(BINS - size) & ~ONE
        slope = curve = 0.0
        for code in range(1, size):
            slope += sums[code, 0]
            curve += sums[code, 1]
        # Only a single column, which costs 1, can be said to be missing.
        for kind in range(4 if sums[MISSING, 0] != 0.0 and costs[feature] == 1.0 else 2):
            extra = 0.0
            if kind == 2:
                mask, own, gain = ONE, sums[MISSING, 0], gain_of(sums[MISSING, 0], sums[MISSING, 1], goal)
            elif kind == 3:
                mask, own, gain = known, slope, gain_of(slope, curve, goal)
            elif is_ordered[feature]:
                needed = floor + goal[0] * (parents[2][parent, COST] + costs[feature])
                mask, own, gain = best_cut(sums, size, known, (slope, curve), goal, kind == 1, needed)
            else:
                mask, own, gain, extra = best_list(sums, size, known, slope, curve, goal, kind == 1)
            cost = parents[2][parent, COST] + costs[feature] + extra
            worth = gain - goal[0] * cost
            if mask != ZERO and worth > floor:
                floor = _offer(children, parents, parent, feature, mask, (worth, cost, own))


@helper(inline=False)
def _offer(
    children: Beam, parents: Beam, parent: int, feature: int, mask: np.uint64, scores: tuple[float, ...]
) -> float:
    """Put a parent with one more test in place of the worst child. Returns the worth that is needed to enter.

    Equal slopes are taken to mean the same rows, of which the beam holds one description.
    """
    features, masks, figures = children
    worth, cost, slope = scores
    worst, close = _worst(figures)[0], CLOSE * abs(slope)
    for child in range(len(figures)):
        if figures[child, WORTH] > -np.inf and abs(figures[child, SLOPE] - slope) <= close:
            worst = child
    if worth > figures[worst, WORTH] + CLOSE * abs(worth) and abs(parents[2][parent, SLOPE] - slope) > close:
        _copy(children, worst, parents, parent)
        length = int(figures[worst, LENGTH])
        features[worst, length], masks[worst, length] = feature, mask
        figures[worst, WORTH], figures[worst, COST] = worth, cost
        figures[worst, SLOPE], figures[worst, LENGTH] = slope, length + 1
    return _worst(figures)[1]


@helper
def _worst(figures: Floats) -> tuple[int, float]:
    worst = 0
    for at in range(len(figures)):
        if figures[at, WORTH] < figures[worst, WORTH]:
            worst = at
    return worst, figures[worst, WORTH]


@helper(inline=False)
def _keep_better(best: Beam, beam: Beam, at: int) -> bool:
    worth = beam[2][at, WORTH]
    if worth - CLOSE * abs(worth) <= best[2][0, WORTH]:
        return False
    _copy(best, 0, beam, at)
    return True


@helper(inline=False)
def _copy(target: Beam, to: int, source: Beam, at: int) -> None:
    for place in range(LONGEST):
        target[0][to, place], target[1][to, place] = source[0][at, place], source[1][at, place]
    for figure in range(4):
        target[2][to, figure] = source[2][at, figure]
