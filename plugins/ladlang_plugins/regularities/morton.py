"""The positional representation: rows in Morton order, and the largest cubes that hold one class."""

from typing import NamedTuple

import numpy as np

from ladlang.plugin import Context
from ladlang.values.arrays import Indices, Ints
from ladlang_plugins.regularities.space import Space


class Curve(NamedTuple):
    """The rows along the curve that fills the grid.

    `shared[i]` counts the leading digits that row i has in common with the one before, and `depths[i]` is the
    depth of its m-point: the largest cube around it without another class, or `bits + 1` if there is none.
    """

    rows: Ints
    shared: Ints
    depths: Ints

    def m_points(self) -> Ints:
        """Where each m-point starts: wherever one of its own digits changes (Lemma 1)."""
        return np.flatnonzero(self.shared < self.depths)


def cells(codes: Indices, tops: Ints, depth: int) -> Ints:
    """An axis is cut into cells of equally many distinct values, so outliers do not crowd the rest."""
    return (codes.astype(np.int64) << depth) // (tops + 1)


def cube_ranges(space: Space, axes: Ints, row: int, depth: int) -> tuple[Ints, Ints]:
    """The first and last code, on each axis, of the cube of this depth around a row."""
    sizes, cell = space.tops[axes] + 1, cells(space.codes[axes, row], space.tops[axes], depth)
    return -(-cell * sizes >> depth), -(-(cell + 1) * sizes >> depth) - 1


def trace(context: Context, space: Space, axes: Ints, bits: int) -> Curve:
    """A key has a digit for each level, and a digit has a bit for each axis. It is bytes, of any width."""
    keys = np.zeros((len(space), bits, len(axes) // 8 + 1), np.uint8)
    for at, axis in enumerate(axes):
        context.check()
        cell = cells(space.codes[axis], space.tops[axis], bits)
        for level in range(bits):
            keys[:, level, at >> 3] |= (cell >> (bits - 1 - level) & 1).astype(np.uint8) << (7 - at % 8)
    rows = np.argsort(keys.reshape(len(space), -1).view(f"V{keys[0].size}")[:, 0], kind="stable")
    keys = keys[rows]
    is_same = np.logical_and.accumulate((keys[1:] == keys[:-1]).all(axis=2), axis=1)
    shared = np.r_[-1, is_same.sum(axis=1)]
    classes = space.classes[rows]
    behind = _shared_with_rival(shared, classes)
    ahead = _shared_with_rival(np.r_[-1, shared[:0:-1]], classes[::-1])[::-1]
    return Curve(rows, shared, np.maximum(behind, ahead) + 1)


def _shared_with_rival(shared: Ints, classes: Indices) -> Ints:
    """The digits in common with the last row of another class: a running minimum within each class's run."""
    offsets = np.cumsum(np.r_[True, classes[1:] != classes[:-1]]) * (shared.max() + 2)
    return np.asarray(np.minimum.accumulate(shared - offsets) + offsets)
