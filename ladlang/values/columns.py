"""A column of a dataset."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ladlang.values.arrays import Flags, Floats, Indices, Rows

Value = str | int | float | bool
EXACT_INTEGERS = 2**53


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers, with NaN for a missing cell; or, if nominal, indices into `values`, with -1 for one.

    A column cut into bins is nominal, with its bins in order. It keeps the numbers that it was cut from,
    so that conditions can still speak of them: bin i holds `cuts[i - 1] <= raw < cuts[i]`.
    """

    name: str
    cells: NDArray[Any]
    values: tuple[Value, ...] | None = None
    cuts: tuple[float, ...] | None = None
    raw: "Column | None" = None
    is_item: bool = False
    """The column says whether a transaction holds an item, and only its presence describes a row."""

    @staticmethod
    def of_numbers(name: str, numbers: NDArray[Any]) -> "Column":
        """Whole numbers take the smallest type that holds them."""
        if numbers.dtype in (np.float16, np.float32):
            numbers = numbers.astype(str).astype(np.float64)  # 0.1 stays 0.1, and not 0.10000000149.
        if not len(numbers):
            return Column(name, numbers)
        least, most = numbers.min(), numbers.max()
        if numbers.dtype.kind == "f" and not -EXACT_INTEGERS < least <= most < EXACT_INTEGERS:
            return Column(name, numbers)
        small = numbers.astype(next(t for t in _INTEGERS if np.iinfo(t).min <= least and most <= np.iinfo(t).max))
        return Column(name, small if np.array_equal(small, numbers) else numbers)

    @staticmethod
    def of_codes(name: str, codes: NDArray[Any], values: Sequence[Value | None]) -> "Column":
        """A nominal column from indices into values, which may repeat or be None. They are put in order."""
        used = np.bincount(codes.astype(np.intp) + 1, minlength=len(values) + 1)[1:].tolist()
        kept = {value for value, count in zip(values, used, strict=True) if count and value is not None}
        ordered = sorted(kept, key=lambda value: (isinstance(value, str), value))
        places: dict[Value | None, int] = {value: place for place, value in enumerate(ordered)}
        recoded = np.array([*(places.get(value, -1) for value in values), -1], np.min_scalar_type(-len(places) - 1))
        return Column(name, recoded[codes], tuple(ordered))

    @staticmethod
    def of_values(name: str, values: Iterable[Value | None]) -> "Column":
        """A nominal column from one value for each row."""
        return Column.of_codes(name, *coded(values))

    @staticmethod
    def of_texts(name: str, texts: Sequence[str]) -> "Column":
        """Texts that are only shown or saved, and so need not be sorted or told apart."""
        return Column(name, np.arange(len(texts), dtype=np.int32), tuple(texts))

    @staticmethod
    def of_flags(name: str, flags: Flags, is_item: bool = False) -> "Column":
        return Column(name, flags.view(np.int8), (False, True), is_item=is_item)

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def is_numeric(self) -> bool:
        return self.values is None

    @property
    def kind(self) -> str:
        if self.values is not None:
            return "item" if self.is_item else "nominal" if self.cuts is None else "bins"
        return "whole number" if self.is_whole else "number"

    @cached_property
    def is_whole(self) -> bool:
        return self.is_numeric and (self.cells.dtype.kind != "f" or not (np.floor(self.cells) < self.cells).any())

    @property
    def missing(self) -> Flags:
        flags: Flags = np.isnan(self.cells) if self.is_numeric else self.cells < 0
        return flags

    @property
    def has_numbers(self) -> bool:
        return self.values is None or self.raw is not None or not any(isinstance(v, str) for v in self.values)

    def numbers(self) -> Floats:
        """The cells as floats, with NaN where missing. The column must have numbers."""
        if self.raw is not None:
            return self.raw.numbers()
        if self.values is None:
            return self.cells.astype(np.float64, copy=False)
        return np.array([*self.values, np.nan], np.float64).take(self.cells)

    def as_nominal(self) -> "Column":
        """The column with each distinct number as a value of its own, in ascending order."""
        if self.values is not None:
            return self
        if self.cells.dtype.itemsize <= 2 and len(self):
            least = int(self.cells.min())
            return Column.of_codes(
                self.name, self.cells.astype(np.intp) - least, range(least, int(self.cells.max()) + 1)
            )
        distinct, codes = np.unique(self.cells, return_inverse=True)
        present = Column(self.name, distinct[~np.isnan(distinct)])
        return Column(self.name, np.where(self.missing, -1, codes).astype(np.int32), tuple(present.to_list()))

    def codes(self) -> Indices:
        """Equal cells have equal codes, from 0 up, and missing ones -1."""
        return self.as_nominal().cells.astype(np.int32, copy=False)

    def take(self, rows: Rows) -> "Column":
        raw = None if self.raw is None else self.raw.take(rows)
        return type(self)(self.name, self.cells[rows], self.values, self.cuts, raw, self.is_item)

    def to_list(self) -> list[Any]:
        """The cells as Python values, with None where missing."""
        if self.values is not None:
            cells = np.array([*self.values, None], object)[self.cells]
        elif self.cells.dtype.kind == "f":
            cells = self.cells.astype(object)
            whole = (np.abs(self.cells) < EXACT_INTEGERS) & (np.floor(self.cells) == self.cells)
            cells[whole], cells[self.missing] = self.cells[whole].astype(np.int64), None
        else:
            cells = self.cells
        return list(cells.tolist())


_INTEGERS = (np.int8, np.int16, np.int32, np.int64, np.uint64)


def coded(values: Iterable[Any]) -> tuple[Indices, list[Any]]:
    """The index of each value among the distinct ones, and those."""
    cells = values if isinstance(values, list | tuple) else list(values)
    places = {value: place for place, value in enumerate(dict.fromkeys(cells))}
    return np.fromiter(map(places.__getitem__, cells), np.int32, len(cells)), list(places)
