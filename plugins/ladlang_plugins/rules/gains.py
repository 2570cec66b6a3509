"""The best test of one feature, from the `sums` of slopes and curves in each of its bins."""

from typing import NamedTuple

import numpy as np

from ladlang.control import helper
from ladlang.control.words import ONE, ZERO
from ladlang.toolkit.bitsets import bit
from ladlang.values.arrays import Floats
from ladlang_plugins.rules.features import OTHER

MOST_LISTED = 5
VALUE_COST = 0.5
"""What each further value in a list costs, in conditions."""
CLOSE = 1e-9
"""Figures that differ by less than this share are tied, so that rounding does not choose."""

Aim = tuple[float, ...]
"""A `Goal` as kernels take it."""


class Goal(NamedTuple):
    """Votes lie between `lowest` and `highest`. The base score takes up what all rows, of curve `whole`, share."""

    price: float
    ridge: float
    whole: float
    lowest: float
    highest: float


@helper
def gain_of(slope: float, curve: float, goal: Aim) -> float:
    _, ridge, whole, lowest, highest = goal
    curve = curve * (1.0 - curve * (1.0 / whole)) + ridge
    vote = slope / curve
    vote = lowest if vote < lowest else highest if vote > highest else vote
    return vote * (slope - 0.5 * curve * vote)


@helper
def _may_exceed(slope: float, curve: float, goal: Aim, needed: float) -> bool:
    """Two bounds on the gain that take no division, and turn most tests away."""
    _, ridge, whole, lowest, highest = goal
    curve = curve * (1.0 - curve * (1.0 / whole)) + ridge
    return (slope * slope > 2 * curve * needed) & ((slope * lowest > needed) | (slope * highest > needed))


@helper
def best_cut(
    sums: Floats, size: int, known: np.uint64, totals: tuple[float, float], goal: Aim, upper: bool, needed: float
) -> tuple[np.uint64, float, float]:
    """The mask, slope and gain of the best test for lying below a cut, or else above, if it gains enough."""
    mask, best, best_slope = ZERO, needed if needed > 0.0 else 0.0, 0.0
    slope, curve, sign = (totals[0], totals[1], -1.0) if upper else (0.0, 0.0, 1.0)
    for code in range(1, size - 1):
        slope += sign * sums[code, 0]
        curve += sign * sums[code, 1]
        if _may_exceed(slope, curve, goal, best):
            gain = gain_of(slope, curve, goal)
            if gain > best * (1 + CLOSE):
                lower = bit(code + 1) - ONE
                mask, best, best_slope = known & (~lower if upper else lower), gain, slope
    return mask, best_slope, best


@helper
def best_list(
    sums: Floats, size: int, known: np.uint64, all_slope: float, all_curve: float, goal: Aim, negated: bool
) -> tuple[np.uint64, float, float, float]:
    """The mask, slope, gain and further cost of a list of values, grown while a value pays for itself."""
    listed, gain, count = ZERO, 0.0, 0
    slope, curve, sign = (all_slope, all_curve, -1.0) if negated else (0.0, 0.0, 1.0)
    while count < MOST_LISTED:
        chosen, best = 0, gain + (goal[0] * VALUE_COST if count else 0.0)
        for code in range(OTHER + 1, size):
            if sums[code, 0] != 0.0 and not listed & bit(code):
                more = gain_of(slope + sign * sums[code, 0], curve + sign * sums[code, 1], goal)
                if more > best * (1 + CLOSE):
                    chosen, best = code, more
        if chosen == 0:
            break
        listed, gain, count = listed | bit(chosen), best, count + 1
        slope += sign * sums[chosen, 0]
        curve += sign * sums[chosen, 1]
    return known & ~listed if negated and count else listed, slope, gain, VALUE_COST * (count - 1)
