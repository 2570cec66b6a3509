"""The rows as points on a grid, and boxes in it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ladlang.plugin import Context
from ladlang.values.arrays import Indices, Ints
from ladlang.values.conditions import Condition, Terms, all_of
from ladlang_plugins.regularities.scales import Oblique, Scale, scale_of
from ladlang_plugins.regularities.training import Training


class Box(NamedTuple):
    """A pure box: the faces that bound it, their limits, the rows inside, and its count of conditions."""

    faces: Ints
    limits: Ints
    rows: Indices
    cost: int


class Space:
    """Axis a has the lower face 2a, which asks `-code <= limit`, and the upper face 2a + 1: `code <= limit`."""

    def __init__(self, context: Context, training: Training, directions: Sequence[Terms]) -> None:
        self.classes, self.weights, self.class_names = training.classes, training.weights, training.names
        scales: list[Scale] = []
        for column in training.rows.features:
            context.check()
            scales.append(scale_of(column, self.classes))
        for terms in directions:
            context.check()
            scales.append(Oblique(terms, training.rows))
        self.scales = [each for each in scales if each.codes.any()]
        sizes = [len(each.codes) for each in self.scales]
        self.codes: Indices = np.vstack([np.zeros((0, len(self)), np.int32), *(s.codes for s in self.scales)])
        self._owners, self._firsts = np.repeat(np.arange(len(sizes)), sizes), np.cumsum([0, *sizes])
        for scale, first in zip(self.scales, self._firsts, strict=False):
            scale.codes = self.codes[first : first + len(scale.codes)]  # Frees the scale's own copy.
        self.tops: Ints = self.codes.max(axis=1).astype(np.int64)
        self.whole = self.limits(np.zeros_like(self.tops), self.tops)
        owners = [self.scales[at] for at in self._owners]
        self.costs: Ints = np.array([len(each.terms) or 1 for each in owners], np.int64)
        self.oblique: Ints = np.flatnonzero([bool(each.terms) for each in owners])
        self.upright: Ints = np.flatnonzero([not (each.terms or each.names_rows) for each in owners])
        self.last_resort: Ints = np.flatnonzero([each.names_rows for each in owners])

    def __len__(self) -> int:
        return len(self.classes)

    @staticmethod
    def limits(lows: Ints | Indices, highs: Ints | Indices) -> Ints:
        return np.column_stack([-lows, highs]).astype(np.int64).ravel()

    def axis_names(self) -> list[str]:
        return [name for each in self.scales for name in each.axis_names()]

    def transform(self, directions: Ints) -> Ints:
        """The upright axes, with each of these oblique ones in place of its first column that is left."""
        axes = {self.scales[self._owners[axis]].name: axis for axis in self.upright.tolist()}
        replaced = []
        for direction in directions:
            names = [name for _, name in self.scales[self._owners[direction]].terms if name in axes]
            replaced += [axes.pop(name) for name in names[:1]]
        return np.concatenate([directions, np.setdiff1d(self.upright, replaced)])

    def condition(self, box: Box) -> Condition:
        limits = self.whole.copy()
        limits[box.faces] = box.limits
        tests: list[Condition] = []
        for owner in sorted(set(self._owners[box.faces >> 1].tolist())):
            own = limits[2 * self._firsts[owner] : 2 * self._firsts[owner + 1]]
            tests += self.scales[owner].tests(-own[::2], own[1::2], box.rows)
        return all_of(tests)
