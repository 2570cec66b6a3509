"""The discernibility function from every pair of rows, absorbed on the way so that no matrix is held."""

from dataclasses import dataclass, replace

import numpy as np

from ladlang.control import explore, kernel
from ladlang.control.words import ZERO
from ladlang.plugin import Context
from ladlang.values.arrays import Ints, Words
from ladlang_plugins.reducts.absorption import BLOCK, Sieve, first_inside, minimal, sieve_of
from ladlang_plugins.reducts.table import Table, is_excused, known_difference

Stretch = tuple[int, int, int]
"""A row, the next of its partners, and the row to end before."""

FEW_CLAUSES = 256


@dataclass
class Pairs:
    """The rows are in order of class, so a row's partners are all those before its class."""

    table: Table
    partners: Ints
    sieve: Sieve
    """Clauses known already. A newer sieve only saves work."""

    def advance(self, stack: Stretch, steps: int) -> tuple[Words, Stretch | None]:
        table, (row, other, end) = self.table, stack
        found = np.empty((steps // table.width + 1, table.width), np.uint64)
        rows = (table.planes, table.known, table.classes, table.tolerated)
        row, other, count = _compare(rows, self.partners, self.sieve, row, other, end, steps, found)
        return found[:count].copy(), (row, other, end) if row < end else None

    def split(self, stack: Stretch) -> list[Stretch]:
        row, other, end = stack
        middle = (row + end) // 2
        return [(row, other, middle), (middle, 0, end)] if row < middle else [stack]


def from_all_pairs(context: Context, table: Table, clauses: Words) -> Words:
    """The minimal clauses, given some clauses that are known."""
    table = replace(table.take(np.argsort(table.classes, kind="stable")), source=None)
    search = Pairs(table, np.searchsorted(table.classes, table.classes), sieve_of(clauses))
    fresh: list[Words] = []
    waiting = 0
    for _, found in explore(context, search, [(0, 0, len(table))]):
        fresh.append(found)
        waiting += len(found)
        if waiting > len(clauses) or (waiting and len(clauses) < FEW_CLAUSES):
            clauses, fresh, waiting = minimal(context, np.concatenate([clauses, *fresh])), [], 0
            search.sieve = sieve_of(clauses)
            context.progress(clauses=len(clauses))
    return minimal(context, np.concatenate([clauses, *fresh]))


@kernel
def _compare(
    rows: tuple[Words, Words, Ints, Words],
    partners: Ints,
    sieve: Sieve,
    row: int,
    other: int,
    end: int,
    steps: int,
    found: Words,
) -> tuple[int, int, int]:
    planes, known, classes, tolerated = rows
    count, kept, width = 0, len(sieve[0]), found.shape[1]
    while row < end and steps > 0:
        if other == partners[row]:
            row, other = row + 1, 0
            continue
        clause, differing = found[count], ZERO
        for word in range(width):
            clause[word] = known_difference(planes, known, row, other, word)
            differing |= clause[word]
        if differing != ZERO and not is_excused(classes, tolerated, row, other):
            absorber = first_inside(sieve, kept, clause)
            count += absorber == kept
            steps -= absorber // BLOCK
        other += 1
        steps -= width
    return row, other, count
