"""The best patterns so far. Of those that tie, the first in the order of a single worker stay."""

import math

import numpy as np

from ladlang.control.slices import Place
from ladlang_plugins.sofia.finds import Finds

SLACK = 1.1


class Shortlist:
    def __init__(self, capacity: float, width: int) -> None:
        self.capacity = capacity
        self.size = 0
        self.bytes = 0
        self.cutoff: tuple[float, Place] = (-math.inf, ())
        """The score and the place of the worst, once the list is full."""
        self.doubt = -math.inf
        """The highest upper bound of a pattern that was dropped with an inexact score."""
        self._parts: dict[Place, Finds] = {(): Finds.none(width)}

    def add(self, place: Place, finds: Finds) -> None:
        """The finds must be in order of score."""
        if finds.size:
            self._parts[place] = finds
            self.size += finds.size
            self.bytes += finds.bytes
        if self.size >= SLACK * self.capacity:
            self.trim()

    def parts(self) -> list[Finds]:
        return [finds for _, finds in sorted(self._parts.copy().items())]

    def trim(self) -> None:
        if self.size < self.capacity:
            return
        scores = np.concatenate([each.scores for each in self._parts.values()])
        excess = self.size - int(self.capacity)
        worst = float(np.partition(scores, excess)[excess])
        ties = int(self.capacity) - int(np.count_nonzero(scores > worst))
        for place, finds in sorted(self._parts.items()):
            tied = min(ties, int(np.count_nonzero(finds.scores == worst)))
            kept = int(np.count_nonzero(finds.scores > worst)) + tied
            ties -= tied
            if tied:
                self.cutoff = worst, place
            if kept < finds.size:
                uppers = finds.uppers[kept:]
                self.doubt = uppers.max(where=uppers > finds.scores[kept:], initial=self.doubt)
                if kept:
                    self._parts[place] = finds.take(np.arange(kept))
                else:
                    del self._parts[place]
        self.bytes = self.bytes * int(self.capacity) // self.size
        self.size = int(self.capacity)
