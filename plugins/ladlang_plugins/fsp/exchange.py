"""Exchanges that make a limited subset tell the classes apart.

Greedy choice sees each class alone, and gladly keeps a pattern that is typical of another class too. So a kept
pattern gives way to a candidate when that raises a weighted sum of those represented and rightly classified.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ladlang.control import Context, kernel
from ladlang.control.words import ZERO, highest_bit
from ladlang.toolkit.bitsets import bit
from ladlang.values.arrays import Flags, Floats, Indices, Ints, Words
from ladlang_plugins.fsp.index import Index, sizes, sources
from ladlang_plugins.fsp.neighbours import NEIGHBOURS, column_share
from ladlang_plugins.fsp.redundancy import Redundancy, agree
from ladlang_plugins.fsp.stretches import in_stretches

WORTH = 0.4
"""What it is worth to represent a pattern, where classifying one rightly is worth 1."""
STEEPNESS = 0.8
"""What a vote near the majority adds to a credit, so that a step towards a majority counts."""
SEATS_TRIED = 3
ROUNDS = 5
CANDIDATES = 2048
JUDGES = 16384
MOST_KEPT = 4096
LEVELS = 64
"""Nearness is rounded to so many levels. Adding this number to a level says that the judge is represented."""

Grades = NDArray[np.uint8]


def exchanges(
    context: Context, redundancy: Redundancy, whole: Index, patterns: Words, kept: Words, seed: int
) -> Iterator[Words]:
    """The subset after each round. `whole` is the index of the table without its classes."""
    random = np.random.default_rng(seed)

    def drawn(among: Words, count: int) -> Words:
        return among[np.sort(random.choice(len(among), min(count, len(among)), replace=False))]

    # Comparing patterns takes longer in a long table, so there fewer judge.
    jury_size = JUDGES // min(4, 1 + redundancy.index.sets.shape[1] // 200)
    for _ in range(ROUNDS * (len(kept) <= MOST_KEPT)):
        judges = drawn(patterns, jury_size)
        # Long patterns represent the most, and those not yet represented clash with the fewest kept ones.
        many = drawn(patterns, 4 * CANDIDATES)
        fresh = drawn(judges[~redundancy.represented(kept, judges)], CANDIDATES // 2)
        longest = many[np.argsort(-sizes(many), kind="stable")[: CANDIDATES // 2]]
        pool = np.concatenate([kept, fresh, longest, drawn(many, CANDIDATES // 4)])
        parts = in_stretches(context, partial(_compared, redundancy, whole, pool, judges), len(pool))
        grades, clashes = map(np.concatenate, zip(*parts, strict=True))
        jury = Jury(grades, *(redundancy.index.group[sources(each)] for each in (pool, judges)))
        kept = pool[_exchanged(context, jury, clashes | clashes.T, len(kept))]
        yield kept


def _compared(redundancy: Redundancy, whole: Index, pool: Words, judges: Words, some: slice) -> tuple[Grades, Flags]:
    represents, clashes = (redundancy.matrix(pool[some], each) for each in (judges, pool))
    grades = represents.view(np.uint8) * np.uint8(LEVELS)
    _add_nearness(whole.cells, whole, pool[some], judges, grades)
    return grades, clashes


class Jury:
    """Each judge counts the members that represent it, and those of its own class and of others at each level."""

    def __init__(self, grades: Grades, classes: Indices, judges_classes: Indices) -> None:
        self.grades, self.classes, self.judges_classes = grades, classes, judges_classes
        count = len(judges_classes)
        self._tallies = np.zeros((count, LEVELS, 2), np.int16), np.zeros(count, np.uint64), np.zeros(count, np.int32)
        self._verdicts = np.zeros(count, np.uint8), np.zeros(count)

    def change(self, member: int, step: int, apply: bool = True) -> float:
        """The rise in score when a member enters (1) or leaves (-1)."""
        grades, label = self.grades[member], int(self.classes[member])
        return float(_change(grades, label, self.judges_classes, *self._tallies, *self._verdicts, step, apply))


def _exchanged(context: Context, jury: Jury, clashes: Flags, count: int) -> Ints:
    """The members of the pool to keep in place of the first `count`."""
    members = np.arange(count)
    for member in range(count):
        context.check()
        jury.change(member, 1)
    losses = np.array([-jury.change(member, -1, apply=False) for member in range(count)])
    possible = np.flatnonzero(clashes[:count, count:].sum(axis=0) <= 1) + count
    gains = np.array([jury.change(each, 1, apply=False) for each in possible.tolist()])
    for candidate in possible[np.argsort(-gains, kind="stable")].tolist() * 2:
        context.check()
        seats = np.flatnonzero(clashes[candidate, members])
        if len(seats) > 1:
            continue
        if not len(seats):
            cheapest = np.argsort(losses, kind="stable")[:SEATS_TRIED]
            seats = cheapest[losses[cheapest] <= jury.change(candidate, 1, apply=False) + 1]
        for seat in seats:
            losses[seat] = -jury.change(members[seat], -1)
            # An even exchange is made too, since it may open the way to a better one.
            if (gain := jury.change(candidate, 1, apply=False)) > losses[seat] - 1e-9:
                members[seat], losses[seat] = candidate, gain
            jury.change(members[seat], 1)
            if members[seat] == candidate:
                break
    return members


@kernel
def _add_nearness(cells: Indices, whole: Index, patterns: Words, judges: Words, grades: Grades) -> None:
    for at in range(len(patterns)):
        for judge in range(len(judges)):
            if agree(whole, patterns[at], judges[judge]):
                grades[at, judge] += int(column_share(patterns[at], judges[judge]) * (LEVELS - 1))


@kernel
def _change(
    grades: Grades,
    label: int,
    classes: Indices,
    tallies: NDArray[np.int16],
    occupied: Words,
    represented: Indices,
    farthest: Grades,
    credits: Floats,
    step: int,
    apply: bool,
) -> float:
    rise = 0.0
    for judge in range(len(grades)):
        level, side = int(grades[judge]) & (LEVELS - 1), 1 if classes[judge] == label else 0
        if grades[judge] >= LEVELS:
            rise += WORTH * (min(1, represented[judge] + step) - min(1, represented[judge]))
            represented[judge] += step * apply
        if level >= farthest[judge]:
            tallies[judge, level, side] += step
            own, places, last, levels = 0.0, NEIGHBOURS, 0, occupied[judge] | bit(level)
            while places and levels != ZERO:
                last = highest_bit(levels)
                levels ^= bit(last)
                here = tallies[judge, last, 0] + tallies[judge, last, 1]
                if here:
                    own += tallies[judge, last, 1] * min(places, here) / here
                    places -= min(places, here)
            credit = min(1.0, max(0.0, 0.5 + (own - (NEIGHBOURS - places) / 2) * STEEPNESS))
            rise += credit - credits[judge]
            if apply:
                credits[judge], farthest[judge] = credit, 0 if places else last
            else:
                tallies[judge, level, side] -= step
        elif apply:
            tallies[judge, level, side] += step
        if apply:
            is_empty = tallies[judge, level, 0] + tallies[judge, level, 1] == 0
            occupied[judge] = occupied[judge] & ~bit(level) if is_empty else occupied[judge] | bit(level)
    return rise
