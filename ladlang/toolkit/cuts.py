"""Where to cut a column of numbers."""

import math
from decimal import ROUND_FLOOR, Decimal

import numpy as np

from ladlang.values.arrays import Floats


def shortest_cut(below: float, above: float) -> float:
    """The shortest decimal with `below < cut <= above`; of several, that nearest the middle."""
    if not (math.isfinite(below) and math.isfinite(above)):
        return above if math.isfinite(above) else math.floor(below) + 1.0 if math.isfinite(below) else 0.0
    low, high = Decimal(repr(float(below))), Decimal(repr(float(above)))
    if low < 0 <= high:
        return 0.0
    middle, widest = (low + high) / 2, max(abs(low), abs(high)).adjusted()
    for exponent in range(widest, widest - 18, -1):
        step = Decimal(1).scaleb(exponent)
        floor = (middle / step).to_integral_value(ROUND_FLOOR) * step
        if inside := [each for each in (floor, floor + step) if below < float(each) <= above]:
            return float(min(inside, key=lambda each: abs(each - middle)))
    return float(above)


def quantile_cuts(numbers: Floats, bins: int) -> list[float]:
    """Cuts between distinct numbers that give at most `bins` bins, of about equal counts."""
    distinct, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
    if len(distinct) <= bins:
        gaps = np.arange(len(distinct) - 1)
    else:
        below = np.cumsum(counts)[:-1]
        wanted = np.arange(1, bins) * counts.sum() / bins
        after = np.searchsorted(below, wanted).clip(1, len(below) - 1)
        gaps = np.unique(after - (wanted - below[after - 1] <= below[after] - wanted))
    return [shortest_cut(distinct[gap], distinct[gap + 1]) for gap in gaps]
