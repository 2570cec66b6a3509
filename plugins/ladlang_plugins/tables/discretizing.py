"""Cutting numbers into bins."""

import heapq
import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ladlang.plugin import Context, LadError
from ladlang.toolkit.cuts import quantile_cuts, shortest_cut
from ladlang.values import Column, Dataset
from ladlang.values.arrays import Floats, Indices
from ladlang.values.text import literal

DEFAULT_BINS = 5


def discretize(
    context: Context,
    data: Dataset,
    method: str | None,
    bins: int | None,
    cuts: Sequence[float] | None,
    columns: Sequence[str] | None,
) -> Dataset:
    if cuts is not None and (method or bins):
        raise LadError("`cuts` takes the place of `method` and `bins`, so give one or the other")
    chosen = [each for each in data.features if each.is_numeric] if columns is None else list(map(data.column, columns))
    if texts := [each.name for each in chosen if not each.has_numbers]:
        raise LadError(f"`{texts[0]}` holds text, which cannot be cut")
    method = method or ("mdl" if data.label is not None and bins is None else "quantiles")

    def cuts_for(numbers: Floats) -> Sequence[float]:
        context.check()
        if cuts is not None:
            return sorted(set(map(float, cuts)))
        if method == "mdl":
            return mdl_cuts(numbers, data.classes('discretize with method = "mdl"').codes(), bins)
        return (width_cuts if method == "width" else quantile_cuts)(numbers, bins or DEFAULT_BINS)

    return data.with_columns(binned(each, cuts_for(each.numbers())) for each in chosen)


def binned(column: Column, cuts: Sequence[float]) -> Column:
    ends, numbers = list(map(literal, cuts)), column.numbers()
    names = (
        [f"< {ends[0]}", *(f"[{low}, {high})" for low, high in pairwise(ends)), f">= {ends[-1]}"] if cuts else ["any"]
    )
    codes = np.where(np.isnan(numbers), -1, np.searchsorted(cuts, numbers, side="right")).astype(np.int16)
    return Column(column.name, codes, tuple(names), tuple(cuts), raw=column.raw or column)


def width_cuts(numbers: Floats, bins: int) -> list[float]:
    finite = numbers[np.isfinite(numbers)]
    if not len(finite) or finite.min() == finite.max():
        return []
    return sorted({float(f"{cut:.12g}") for cut in np.linspace(finite.min(), finite.max(), bins + 1)[1:-1]})


def mdl_cuts(numbers: Floats, classes: Indices, bins: int | None) -> list[float]:
    """Fayyad and Irani's method: split where entropy falls most, while that pays for describing the split."""
    known = ~np.isnan(numbers) & (classes >= 0)
    distinct, places = np.unique(numbers[known], return_inverse=True)
    kinds = int(classes.max(initial=0)) + 1
    counts = np.bincount(places * kinds + classes[known], minlength=len(distinct) * kinds).reshape(-1, kinds)
    before = np.vstack([np.zeros(kinds), counts.cumsum(axis=0)])
    splits: list[tuple[float, int, int, int]] = []

    def consider(start: int, stop: int) -> None:
        if stop - start < 2:
            return
        whole, left = before[stop] - before[start], before[start + 1 : stop] - before[start]
        gains = _bits(whole) - _bits(left) - _bits(whole - left)
        best = int(gains.argmax())
        weighted = [
            np.count_nonzero(part) * _bits(part) / part.sum() for part in (whole, left[best], whole - left[best])
        ]
        cost = math.log2(whole.sum() - 1) + math.log2(3 ** int(np.count_nonzero(whole)) - 2)
        if gains[best] > max(0, cost - weighted[0] + weighted[1] + weighted[2]):
            heapq.heappush(splits, (-gains[best], start, start + 1 + best, stop))

    consider(0, len(distinct))
    gaps: list[int] = []
    while splits and len(gaps) + 1 != bins:
        _, start, gap, stop = heapq.heappop(splits)
        gaps.append(gap)
        consider(start, gap)
        consider(gap, stop)
    return [shortest_cut(distinct[gap - 1], distinct[gap]) for gap in sorted(gaps)]


def _bits(counts: Floats) -> Floats:
    """The entropy of each row of class counts, times its total."""
    total = counts.sum(axis=-1)
    bits: Floats = total * np.log2(np.maximum(total, 1)) - (counts * np.log2(np.maximum(counts, 1))).sum(axis=-1)
    return bits
