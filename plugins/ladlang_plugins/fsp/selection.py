"""The greedy choice of patterns that represent the most others.

A pattern is kept only if it is not yet represented, and no longer pattern that is not yet represented
represents it. So no later choice can be redundant with it, and the choices go on until all are represented.
"""

import heapq
from collections.abc import Iterator
from functools import partial

import numpy as np

from ladlang.control import Context
from ladlang.values.arrays import Flags, Ints, Words
from ladlang_plugins.fsp.index import by_dominance, sizes, sources
from ladlang_plugins.fsp.redundancy import Redundancy
from ladlang_plugins.fsp.stretches import in_stretches

CANDIDATES = 1024
JUDGES = 8192
"""A round measures the gain of so many candidates on so many of the patterns still to represent."""
GAIN_RATIO = 3
"""A round ends when gains have fallen by this factor, as others may by then be better candidates."""


def choose(context: Context, redundancy: Redundancy, patterns: Words, seed: int) -> Iterator[Words]:
    """The patterns to keep, the most useful first."""
    random = np.random.default_rng(seed)
    waiting = by_dominance(patterns)
    while len(waiting):
        context.progress(unrepresented=len(waiting))
        represented = np.zeros(len(waiting), np.bool_)
        judges = np.sort(random.choice(len(waiting), min(JUDGES, len(waiting)), replace=False))
        yield from _round(context, redundancy, waiting, waiting[judges], represented)
        waiting = waiting[~represented]


def _round(
    context: Context, redundancy: Redundancy, waiting: Words, judges: Words, represented: Flags
) -> Iterator[Words]:
    candidates, shortness = _candidates(waiting), -sizes(waiting)
    work = partial(_reaches, redundancy, waiting[candidates], judges)
    reaches = [each for some in in_stretches(context, work, len(candidates)) for each in some]
    queue = [(-reach.bit_count(), at, reach) for at, reach in zip(candidates.tolist(), reaches, strict=True)]
    heapq.heapify(queue)
    settled, best_gain = 0, 0
    while queue:
        context.check()
        _, at, reach = heapq.heappop(queue)
        if represented[at]:
            continue
        reach &= ~settled
        gain = reach.bit_count()
        if queue and gain < -queue[0][0]:
            heapq.heappush(queue, (-gain, at, reach))
            continue
        if (gain + 1) * GAIN_RATIO < best_gain:
            return
        pattern, longer = waiting[at : at + 1], np.searchsorted(shortness, shortness[at])
        before = represented[None, :longer]
        if (redundancy.mark(pattern, waiting[:longer], before.copy(), longer=True) != before).any():
            continue
        redundancy.mark(pattern, waiting[longer:], represented[None, longer:])
        settled, best_gain = settled | reach, max(best_gain, gain)
        yield pattern


def _candidates(waiting: Words) -> Ints:
    """The longest patterns of all, and the longest of each row, since the former tend to be alike."""
    count = max(CANDIDATES, min(len(waiting), 4 * CANDIDATES) * (len(waiting) <= JUDGES))
    if len(waiting) <= count:
        return np.arange(len(waiting))
    rows = sources(waiting)
    order = np.argsort(rows.astype(np.min_scalar_type(rows.max())), kind="stable")
    counts = np.bincount(rows)
    rank = np.arange(len(rows)) - np.repeat(counts.cumsum() - counts, counts)
    spread = np.partition(rank << 32 | order, count)[:count] & 0xFFFFFFFF
    return np.union1d(np.arange(count // 4), spread)


def _reaches(redundancy: Redundancy, candidates: Words, judges: Words, some: slice) -> list[int]:
    """For each candidate, the set of judges that it represents."""
    flags = redundancy.matrix(candidates[some], judges)
    return [int.from_bytes(each.tobytes()) for each in np.packbits(flags, axis=1)]
