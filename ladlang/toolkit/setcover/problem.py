"""A covering problem and its answer."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from ladlang.values.arrays import Indices, Ints


@dataclass(frozen=True, eq=False)
class SetCover:
    """Row r is covered by any of `columns[starts[r]:starts[r + 1]]`: at least one, and none twice."""

    starts: Ints
    columns: Indices
    column_count: int

    @staticmethod
    def from_rows(rows: Sequence[Collection[int]], column_count: int) -> "SetCover":
        starts = np.cumsum([0, *map(len, rows)], dtype=np.int64)
        return SetCover(starts, np.fromiter(chain.from_iterable(rows), np.int32), column_count)

    @property
    def row_count(self) -> int:
        return len(self.starts) - 1

    def with_rows(self, other: "SetCover") -> "SetCover":
        return SetCover(
            np.concatenate([self.starts, other.starts[1:] + self.starts[-1]]),
            np.concatenate([self.columns, other.columns]),
            max(self.column_count, other.column_count),
        )


@dataclass(frozen=True, eq=False)
class Solution:
    """A cover's columns in order, a size that no cover is below, and the search nodes spent."""

    columns: Ints
    bound: int
    nodes: int = 0

    @property
    def proved(self) -> bool:
        return len(self.columns) <= self.bound
