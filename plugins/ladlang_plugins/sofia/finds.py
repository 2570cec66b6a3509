"""Patterns in arrays."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ladlang.values.arrays import Floats, Indices, Rows, Words


class Finds(NamedTuple):
    intents: Words
    supports: Indices
    counts: Indices
    """What bounds the measure: delta, the support, or the support in a class."""
    scores: Floats
    uppers: Floats
    """Above the score where that is only a lower bound."""

    @staticmethod
    def none(width: int = 1) -> "Finds":
        counts, scores = np.empty(0, np.int32), np.empty(0)
        return Finds(np.empty((0, width), np.uint64), counts, counts, scores, scores)

    @staticmethod
    def joined(parts: Sequence["Finds"]) -> "Finds":
        return Finds(*map(np.concatenate, zip(*parts, strict=True)))

    @property
    def size(self) -> int:
        return len(self.scores)

    @property
    def bytes(self) -> int:
        return sum(each.nbytes for each in self)

    def take(self, rows: Rows) -> "Finds":
        arrays: tuple[Any, ...] = self
        if isinstance(rows, slice):
            return Finds(*(each[rows] for each in arrays))
        indices = np.flatnonzero(rows) if rows.dtype == np.bool_ else rows
        return Finds(*(each.take(indices, axis=0) for each in arrays))

    def by_score(self) -> "Finds":
        return self.take(np.argsort(-self.scores, kind="stable"))

    def best_first(self) -> "Finds":
        scores, most = np.unique(self.scores), int(self.supports.max(initial=0))
        if len(scores) * (most + 1) * self.size >= 1 << 63:
            return self.take(np.lexsort((-self.supports, -self.scores)))
        # This runs on one core, and one plain sort of packed keys is ten times as quick as two stable ones.
        ranks = (len(scores) - 1 - np.searchsorted(scores, self.scores)) * (most + 1) + most - self.supports
        return self.take(np.sort(ranks * self.size + np.arange(self.size)) % max(1, self.size))
