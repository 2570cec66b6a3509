"""A pool of boxes for each class, and the fewest of them that cover it."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np

from ladlang.plugin import Context
from ladlang.toolkit.setcover import SetCover, minimum_cover
from ladlang.toolkit.setcover.problem import starts_of
from ladlang.values.arrays import Flags, Ints
from ladlang_plugins.regularities.space import Box, Space


class Grower(Protocol):
    least_rounds: int
    """The rounds that it takes to try each transform once."""

    def boxes(self, own: Flags, uncovered: Flags, turn: int) -> Iterator[Box]:
        """Pure boxes, each with an uncovered row, until none is left. The caller keeps `uncovered` true."""


class Pool:
    def __init__(self, space: Space, kind: int) -> None:
        self.kind, self._space = kind, space
        self.cover: list[Box] = []
        self._boxes: dict[bytes, Box] = {}

    def grow(self, grower: Grower, turn: int, kept: list[Box]) -> Iterator[Box]:
        """Complete a cover from the boxes that are kept."""
        own = self._space.classes == self.kind
        uncovered = own.copy()
        for box in kept:
            uncovered[box.rows] = False
        for box in grower.boxes(own, uncovered, turn):
            uncovered[box.rows] = False
            known = self._boxes.setdefault(box.rows.tobytes(), box)
            if box.cost < known.cost:
                self._boxes[box.rows.tobytes()] = box
            yield box

    def choose(self, context: Context, seed: int) -> None:
        """Take the fewest boxes, and among those lean to few conditions and many rows."""
        boxes = sorted(self._boxes.values(), key=lambda box: (box.cost, -len(box.rows)))
        places = np.cumsum(self._space.classes == self.kind) - 1
        by_box = SetCover(
            starts_of(np.array([len(box.rows) for box in boxes])),
            places[np.concatenate([box.rows for box in boxes])],
            int(places[-1]) + 1,
        )
        if len(alone := np.flatnonzero(by_box.row_sizes == by_box.column_count)):
            self.cover = [boxes[alone[0]]]
            return
        by_row = by_box.transposed(context)
        numbers = {box.rows.tobytes(): at for at, box in enumerate(boxes)}
        start = [numbers[box.rows.tobytes()] for box in self.cover]
        chosen = minimum_cover(context, by_row, start=start, seed=seed, prove=False).columns
        self.cover = [boxes[at] for at in _simplest(by_box, by_row, chosen)]


def _simplest(by_box: SetCover, by_row: SetCover, chosen: Ints) -> Iterator[int]:
    """Swap each box for the first in the pool that holds all the rows that depend on it."""
    counts = np.bincount(by_box.picked(chosen)[1], minlength=by_row.row_count)
    for box in chosen[::-1]:
        rows = by_box.columns[by_box.starts[box] : by_box.starts[box + 1]]
        counts[rows] -= 1
        if len(needy := rows[counts[rows] == 0].astype(np.int64)):
            first = int(np.bincount(by_row.picked(needy)[1]).argmax())
            counts[by_box.columns[by_box.starts[first] : by_box.starts[first + 1]]] += 1
            yield first
