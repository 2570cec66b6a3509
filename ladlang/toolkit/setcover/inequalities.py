"""The rows of a relaxation: those of the problem, and cuts."""

from typing import NamedTuple

import numpy as np

from ladlang.toolkit.setcover.problem import SetCover, starts_of
from ladlang.values.arrays import Flags, Floats, Indices, Ints


class Inequalities(NamedTuple):
    """Rows of whole positive coefficients, each of which must sum to its demand or more."""

    starts: Ints
    columns: Indices
    coefficients: Ints
    demands: Ints

    @staticmethod
    def of(problem: SetCover) -> "Inequalities":
        ones = np.ones(len(problem.columns), np.int64)
        return Inequalities(*problem.rows, ones, ones[: problem.row_count])

    def slacks(self, point: Floats) -> Floats:
        return np.add.reduceat(point.take(self.columns) * self.coefficients, self.starts[:-1]) - self.demands

    def priced(self, duals: Floats, lower: Flags, upper: Flags) -> tuple[float, Floats]:
        """The Lagrangian bound and the reduced costs. The bound holds for any duals that are not negative."""
        paid = np.repeat(duals, np.diff(self.starts)) * self.coefficients
        costs: Floats = np.ones(len(lower)) - np.bincount(self.columns, paid, len(lower))
        return float((duals * self.demands).sum() + costs[np.where(costs < 0, upper, lower)].sum()), costs

    def where(self, kept: Flags) -> "Inequalities":
        sizes = np.diff(self.starts)
        entries = np.repeat(kept, sizes)
        return Inequalities(
            starts_of(sizes[kept]), self.columns[entries], self.coefficients[entries], self.demands[kept]
        )

    def joined(self, other: "Inequalities") -> "Inequalities":
        return Inequalities(
            np.concatenate([self.starts, other.starts[1:] + self.starts[-1]]),
            np.concatenate([self.columns, other.columns]),
            np.concatenate([self.coefficients, other.coefficients]),
            np.concatenate([self.demands, other.demands]),
        )
