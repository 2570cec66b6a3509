"""Pushing the faces of a pure box outward (Lemmas 2 to 5).

Each row counts the faces that shut it out. The layer beyond a face holds another class just where such a row
is shut out by that face alone, so one pass finds how many layers are free.
"""

import numpy as np

from ladlang.control import helper, kernel
from ladlang.plugin import Context
from ladlang.values.arrays import Flags, Indices, Ints
from ladlang_plugins.regularities.space import Box, Space

OWN = 2
"""The count at which a row of the box's class starts, so that it never stops a face."""
ALL_OR_NOTHING = -1
WHOLE_AXIS = 0


def extended(context: Context, space: Space, own: Flags, limits: Ints, faces: Ints, depths: list[int]) -> Box:
    """Push these faces in turn, once for each depth, by at most the side of a cube of that depth.

    They must include every face that bounds the box. The last depth is `WHOLE_AXIS`, so that none can move.
    """
    misses = own * np.int32(OWN)
    moving = faces.copy()
    count = len(moving)
    for sweep, depth in enumerate(depths):
        context.check()
        count = _sweep(space.codes, space.whole, limits, moving[:count], depth, misses, sweep == 0)
    faces = np.sort(faces[limits[faces] < space.whole[faces]])
    rows = np.flatnonzero(own & (misses == OWN)).astype(np.int32)
    return Box(faces, limits[faces], rows, int(space.costs[faces >> 1].sum()))


@kernel
def _sweep(codes: Indices, whole: Ints, limits: Ints, faces: Ints, depth: int, misses: Indices, is_first: bool) -> int:
    """Leave the faces that may still move at the front, and return their number."""
    if is_first:
        for face in faces:
            _count(codes[face >> 1], 2 * (face & 1) - 1, limits[face], whole[face], 1, misses)
    moving = 0
    for face in faces:
        line, sign, old = codes[face >> 1], 2 * (face & 1) - 1, limits[face]
        free = _free_until(line, sign, old, whole[face], misses)
        if depth == ALL_OR_NOTHING:
            new = free if free == whole[face] else old
        else:
            new = min(free, old + 1 + (whole[face | 1] >> depth))
        if new > old:
            _count(line, sign, old, new, -1, misses)
            limits[face] = new
        if new < free:
            faces[moving] = face
            moving += 1
    return moving


@helper
def _count(line: Indices, sign: int, after: int, until: int, change: int, misses: Indices) -> None:
    """Change the counts of the rows in a slab. The casts keep the vector lanes narrow."""
    low, high = np.int32(after), np.int32(until)
    for row in range(len(line)):
        place = np.int32(sign * line[row])
        misses[row] += change * ((low < place) & (place <= high))


@helper
def _free_until(line: Indices, sign: int, limit: int, end: int, misses: Indices) -> int:
    low, beyond = np.int32(limit), np.int32(end + 1)
    nearest = beyond
    for row in range(len(line)):
        place = np.int32(sign * line[row])
        nearest = min(nearest, place if (misses[row] == 1) & (place > low) else beyond)
    return int(nearest) - 1
