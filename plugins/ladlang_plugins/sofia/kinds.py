"""Items, values and intervals, as attributes."""

import sys
from collections.abc import Sequence

import numpy as np

from ladlang.control import Context
from ladlang.plugin.mining import Scale
from ladlang.toolkit.cuts import quantile_cuts
from ladlang.values import Column, Condition, Dataset
from ladlang.values.arrays import Flags, pack
from ladlang.values.conditions import Compare, Member, Missing, Not, all_of, has_value
from ladlang.values.text import quote_name
from ladlang_plugins.sofia.scaling import check_size, packed_by


class Present(Member):
    """An item, which a condition names on its own."""

    def __str__(self) -> str:
        return quote_name(self.column)


def presence(column: Column) -> Flags | None:
    """The rows that have the item, if the column says only yes or no."""
    if column.is_item:
        return column.cells > 0
    alone = Dataset.of([column])
    yes, no = (Member(column.name, each).holds(alone) for each in ((True, 1), (False, 0)))
    return yes if (yes | no | column.missing).all() else None


def items(column: Column) -> Scale | None:
    if (flags := presence(column)) is None:
        return None
    return Scale(pack(flags[None]), lambda _: Present(column.name, (True, 1)))


def values(context: Context, column: Column) -> Scale:
    nominal = column.as_nominal()
    codes = np.arange(len(nominal.values or ())).astype(nominal.cells.dtype)
    check_size(context, len(codes), len(column), column.name)
    return Scale(packed_by(np.equal, nominal.cells, codes), lambda chosen: has_value(nominal, chosen[0]))


def intervals(context: Context, column: Column, bins: int | None) -> Scale | None:
    """The attributes are the lower ends, rising, and then the upper ends, falling."""
    if not column.has_numbers:
        return None
    name, numbers = column.name, column.numbers().clip(-sys.float_info.max, sys.float_info.max)
    distinct = np.unique(numbers[~np.isnan(numbers)])
    cut = bins is not None and len(distinct) > bins
    cuts = np.array(quantile_cuts(numbers, bins)) if bins and cut else distinct[1:]
    check_size(context, 2 * len(cuts), len(column), name)
    # The lowest end says only that the cell is not missing.
    lows = np.concatenate([distinct[:1], cuts])
    extents = [packed_by(np.greater_equal, numbers, lows), packed_by(np.less, numbers, cuts[::-1])]

    def describe(chosen: Sequence[int]) -> Condition:
        first = max(each for each in chosen if each < len(lows))
        last = len(cuts) - sum(each >= len(lows) for each in chosen)
        if first == last and not cut and abs(lows[first]) < sys.float_info.max:
            return Compare(name, "==", float(lows[first]))
        ends = [Compare(name, ">=", float(lows[first]))] if first else []
        if last < len(cuts):
            ends.append(Compare(name, "<", float(cuts[last])) if cut else Compare(name, "<=", float(lows[last])))
        return all_of(ends) if ends or is_complete else Not(Missing(name))

    is_complete = not np.isnan(numbers).any()
    narrowing = [each for each in range(1, len(lows) + len(cuts)) if each != len(lows)]
    return Scale(np.concatenate(extents), describe, narrowing, cut)
