"""Boxes grown from the top down, which stays useful where most cubes would hold one row."""

import math
from collections.abc import Iterator

import numpy as np

from ladlang.control import helper, kernel
from ladlang.plugin import Context
from ladlang.values.arrays import Flags, Floats, Indices, Ints
from ladlang_plugins.regularities.faces import ALL_OR_NOTHING, WHOLE_AXIS, extended
from ladlang_plugins.regularities.space import Box, Space

SAMPLE = 512
MOST_BITS = 10
TERM_DISCOUNT = 0.05
"""The share of a cut's gain that each further term of its direction costs."""


class Narrowing:
    def __init__(self, context: Context, space: Space, bits: int, random: np.random.Generator) -> None:
        self._context, self._space, self._random = context, space, random
        self._tally = np.zeros((2, 1 << min(bits, MOST_BITS)), np.int64)
        self._merits = 1 / (1 + TERM_DISCOUNT * (space.costs - 1))
        self._merits[space.last_resort] = 0
        self.least_rounds = 1

    def boxes(self, own: Flags, uncovered: Flags, turn: int) -> Iterator[Box]:
        space, random = self._space, self._random
        others = np.flatnonzero(~own).astype(np.int32)
        # Boxes aimed at the whole class are more general; those aimed at what is left are fewer.
        aim = own if turn % 3 == 1 else uncovered
        for seed in random.permutation(np.flatnonzero(uncovered)).tolist():
            if not uncovered[seed]:
                continue
            merits = self._merits * random.uniform(1 - 0.3 * bool(turn), 1, len(self._merits))
            limits, wanted = space.whole.copy(), np.flatnonzero(aim).astype(np.int32)
            _narrow(space.codes, merits, seed, wanted, others.copy(), self._tally, limits)
            faces = np.flatnonzero(limits < space.whole)
            faces = faces[np.argsort(merits[faces >> 1], kind="stable")]
            yield extended(self._context, space, own, limits, faces, [ALL_OR_NOTHING, WHOLE_AXIS])


@kernel
def _narrow(
    codes: Indices, merits: Floats, seed: int, wanted: Indices, others: Indices, tally: Ints, limits: Ints
) -> None:
    """Cut around the seed until none of the others is left."""
    while len(others):
        face, limit = _cut_between(codes, merits, seed, others[0])
        best = -math.inf
        for axis in range(len(codes)):
            if merits[axis] > 0:
                gain, side, cut = _best_cut(codes[axis], seed, wanted, others, tally)
                if gain * merits[axis] > best:
                    best, face, limit = gain * merits[axis], 2 * axis + side, cut
        limits[face] = limit
        line, sign = codes[face >> 1], 2 * (face & 1) - 1
        wanted = wanted[: _keep(line, sign, limit, wanted)]
        others = others[: _keep(line, sign, limit, others)]


@helper
def _cut_between(codes: Indices, merits: Floats, seed: int, other: int) -> tuple[int, int]:
    """A face that shuts one row out, for when the histograms are too coarse to show any."""
    face, limit, best = 0, 0, -1.0
    for axis in range(len(codes)):
        here, there = int(codes[axis, seed]), int(codes[axis, other])
        if here != there and merits[axis] > best:
            best = merits[axis]
            face, limit = (2 * axis + 1, there - 1) if here < there else (2 * axis, -there - 1)
    return face, limit


@helper(inline=False)
def _best_cut(line: Indices, seed: int, wanted: Indices, others: Indices, tally: Ints) -> tuple[float, int, int]:
    """The information gain, side and limit of the best face on an axis. The first rows are a fair sample."""
    low = high = int(line[seed])
    for rows in (wanted, others):
        for row in rows[:SAMPLE]:
            low, high = min(low, int(line[row])), max(high, int(line[row]))
    best, best_side, best_limit = -math.inf, 0, 0
    if low == high:
        return best, best_side, best_limit
    shift = 0
    while (high - low) >> shift >= tally.shape[1]:
        shift += 1
    last, home = (high - low) >> shift, (int(line[seed]) - low) >> shift
    for cell in range(last + 1):
        tally[0, cell] = tally[1, cell] = 0
    for row in wanted[:SAMPLE]:
        tally[0, (line[row] - low) >> shift] += 1
    for row in others[:SAMPLE]:
        tally[1, (line[row] - low) >> shift] += 1
    all_good, all_bad = min(SAMPLE, len(wanted)), min(SAMPLE, len(others))
    odds = len(others) / all_bad * all_good / len(wanted)
    before = math.log(all_good / (all_good + odds * all_bad))
    for side in range(2):
        good, bad = all_good, all_bad
        for step in range(last - home if side else home):
            cell = last - step if side else step
            good, bad = good - tally[0, cell], bad - tally[1, cell]
            inner = cell - 1 if side else cell + 1
            # While the next cell holds none of the wanted rows, cutting it off too is better.
            if bad < all_bad and (inner == home or tally[0, inner]):
                gain = (good + 1e-3) * (math.log((good + 1e-3) / (good + 1e-3 + odds * bad)) - before)
                if gain > best:
                    best, best_side = gain, side
                    best_limit = low + (cell << shift) - 1 if side else -(low + (inner << shift))
    return best, best_side, best_limit


@helper
def _keep(line: Indices, sign: int, limit: int, rows: Indices) -> int:
    kept = 0
    for row in rows:
        rows[kept] = row
        kept += sign * line[row] <= limit
    return kept
