"""Datasets from and to the tables of other libraries. None of those is imported until it is needed."""

import math
from abc import ABC
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ladlang.values.columns import EXACT_INTEGERS, Column, Value, coded
from ladlang.values.dataset import Dataset
from ladlang.values.diagnostic import LadError


class Frame(ABC):  # noqa: B024 (it only recognises classes)
    """A table of pandas, Polars, PyArrow or any library with Arrow's stream interface."""

    @classmethod
    def __subclasshook__(cls, other: type) -> bool:
        return hasattr(other, "__arrow_c_stream__") and hasattr(other, "columns")


def default_name(index: int) -> str:
    return f"column{index + 1}"


def as_dataset(table: Any) -> Dataset:
    if isinstance(table, Dataset):
        return table
    if isinstance(table, np.ndarray):
        if table.dtype.names and table.ndim == 1:
            return Dataset.of(from_array(name, table[name]) for name in table.dtype.names)
        if table.ndim != 2:
            raise LadError(f"a dataset needs an array of two dimensions, but this has {table.ndim}")
        return Dataset.of(from_array(default_name(at), each) for at, each in enumerate(np.asanyarray(table).T))
    if hasattr(table, "iloc"):
        table = table.reset_index() if any(name is not None for name in table.index.names) else table
        return Dataset.of(_from_series(str(name), series) for name, series in table.items())
    import pyarrow

    arrow = pyarrow.table(table)
    return Dataset.of(map(_from_arrow, arrow.column_names, arrow.columns))


def from_array(name: str, cells: NDArray[Any]) -> Column:
    if cells.dtype.kind in "iuf" and not np.ma.is_masked(cells):
        return Column.of_numbers(name, np.array(cells))
    return from_objects(name, *coded((cells.astype(str) if cells.dtype.kind in "MS" else cells).tolist()))


def _from_series(name: str, series: Any) -> Column:
    if isinstance(series.dtype, np.dtype) and series.dtype.kind in "iuf":
        return from_array(name, series.to_numpy())
    codes, distinct = series.factorize()
    column = from_objects(name, codes, distinct.tolist())
    return column.as_nominal() if series.dtype == "category" else column


def _from_arrow(name: str, cells: Any) -> Column:
    import pyarrow

    if pyarrow.types.is_floating(cells.type) or (pyarrow.types.is_integer(cells.type) and not cells.null_count):
        return Column.of_numbers(name, cells.to_numpy())
    if pyarrow.types.is_nested(cells.type):
        raise LadError(f"the column `{name}` holds lists or records, not single values")
    encoded = cells.combine_chunks().dictionary_encode()
    column = from_objects(name, encoded.indices.fill_null(-1).to_numpy(), encoded.dictionary.to_pylist())
    return column.as_nominal() if pyarrow.types.is_dictionary(cells.type) else column


def from_objects(name: str, codes: NDArray[Any], objects: Sequence[Any]) -> Column:
    """Numbers if all the objects are, and otherwise nominal. A code of -1 is missing."""
    values = list(map(plain_value, objects))
    if any(isinstance(each, str | bool) or (type(each) is int and abs(each) > EXACT_INTEGERS) for each in values):
        return Column.of_codes(name, codes, values)
    return Column.of_numbers(name, np.array([*values, None], np.float64)[codes])


def plain_value(cell: Any) -> Value | None:
    cell = cell.item() if isinstance(cell, np.generic) else float(cell) if isinstance(cell, Decimal) else cell
    if isinstance(cell, float):
        return None if math.isnan(cell) else int(cell) if cell.is_integer() and abs(cell) < EXACT_INTEGERS else cell
    return cell if cell is None or isinstance(cell, str | int) else str(cell).removesuffix(" 00:00:00")


def to_pandas(dataset: Dataset) -> Any:
    import pandas

    def series(column: Column) -> Any:
        if column.values is None:
            return column.cells.astype(
                np.result_type(column.cells, np.int64) if column.cells.dtype.itemsize < 8 else column.cells.dtype
            )
        return pandas.Categorical.from_codes(column.cells, pandas.Index(column.values), ordered=column.cuts is not None)

    return pandas.DataFrame({name: series(each) for name, each in dataset.by_name.items()})
