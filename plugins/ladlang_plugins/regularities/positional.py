"""Boxes grown from m-points, as Vinogradov and Laptin do, under transforms that take turns."""

from collections.abc import Iterator

import numpy as np

from ladlang.plugin import Context
from ladlang.values.arrays import Flags, Ints
from ladlang_plugins.regularities.faces import ALL_OR_NOTHING, WHOLE_AXIS, extended
from ladlang_plugins.regularities.morton import cube_ranges, trace
from ladlang_plugins.regularities.space import Box, Space


class Positional:
    def __init__(self, context: Context, space: Space, bits: int, random: np.random.Generator) -> None:
        self._context, self._space, self._bits, self._random = context, space, bits, random
        oblique = space.oblique
        choices = [oblique[:0], *oblique[:, None], *[oblique] * (len(oblique) > 1)]
        self._transforms = [space.transform(each) for each in choices]
        self._m_points: dict[int, tuple[Ints, Ints]] = {}
        self.least_rounds = len(choices)

    def boxes(self, own: Flags, uncovered: Flags, turn: int) -> Iterator[Box]:
        """The fullest m-point comes first. One whose rows an extension has covered is dropped (Lemma 3)."""
        transform = turn % len(self._transforms)
        depths, sizes = self._m_points_under(transform)
        rows = self._random.permutation(np.flatnonzero(uncovered))
        if turn < len(self._transforms):
            rows = rows[np.argsort(-sizes[rows], kind="stable")]
        for row in rows.tolist():
            if uncovered[row]:
                yield self._grown(own, self._transforms[transform], row, int(depths[row]))

    def _m_points_under(self, transform: int) -> tuple[Ints, Ints]:
        """For each row, the depth of its m-point and the rows in that."""
        if transform not in self._m_points:
            curve = trace(self._context, self._space, self._transforms[transform], self._bits)
            sizes, places = np.diff(curve.m_points(), append=len(curve.rows)), np.argsort(curve.rows)
            self._m_points[transform] = curve.depths[places], np.repeat(sizes, sizes)[places]
        return self._m_points[transform]

    def _grown(self, own: Flags, axes: Ints, row: int, depth: int) -> Box:
        space, lows, highs = self._space, np.zeros_like(self._space.tops), self._space.tops.copy()
        depths = [*range(min(depth, self._bits), WHOLE_AXIS, -1), WHOLE_AXIS]
        if depth <= self._bits:
            lows[axes], highs[axes] = cube_ranges(space, axes, row, depth)
        else:  # The grid is too coarse here, so the row itself is the cube.
            axes = np.concatenate([space.last_resort, np.union1d(axes, space.upright)])
            lows[axes] = highs[axes] = space.codes[axes, row]
        limits = space.limits(lows, highs)
        faces = self._random.permutation(np.flatnonzero(limits < space.whole))
        # Faces that move first are the likeliest to vanish.
        faces = faces[np.lexsort([np.isin(faces >> 1, space.oblique), ~np.isin(faces >> 1, space.last_resort)])]
        return extended(self._context, space, own, limits, faces, [ALL_OR_NOTHING, *depths])
