"""The simplified discernibility function, laid out for people."""

import numpy as np

from ladlang.plugin import Answer, Context
from ladlang.values import Column, Dataset
from ladlang.values.text import quote_name
from ladlang_plugins.reducts.expansion import equivalence_classes
from ladlang_plugins.reducts.function import function_of
from ladlang_plugins.reducts.listing import ColumnSets, Shelf, names_in
from ladlang_plugins.reducts.reading import read_table
from ladlang_plugins.reducts.sets import to_number
from ladlang_plugins.reducts.table import Table

MATRIX_ROWS = 16
WRITTEN_CLAUSES = 40


def simplified(context: Context, dataset: Dataset, missing: str, conflicts: str) -> Answer:
    table = read_table(context, dataset, missing, conflicts)
    function = function_of(context, table)
    clauses = ColumnSets.of(table.names, function.clauses, "clause")
    groups = equivalence_classes(list(map(to_number, function.clauses))) if len(clauses) else []
    return Answer(
        count=len(clauses),
        core=names_in(table.names, function.core),
        equivalent=[names_in(table.names, group) for group in sorted(groups, reverse=True)],
        function=_written(clauses) if len(clauses) <= WRITTEN_CLAUSES else None,
        clauses=clauses,
        matrix=_matrix(table.take(np.argsort(table.origins))) if len(table) <= MATRIX_ROWS else None,
    )


def _written(clauses: ColumnSets) -> str:
    texts = ((" or ".join(map(quote_name, names)), len(names)) for names in clauses)
    return " and ".join(f"({text})" if size > 1 else text for text, size in texts) or "true"


def _matrix(table: Table) -> Dataset:
    """Rows go by their numbers in the dataset, from 1."""
    numbers = table.origins + 1
    entries = (ColumnSets(table.names, [Shelf([each], is_ordered=True)]).texts() for each in table.matrix())
    return Dataset.of([Column.of_numbers("row", numbers), *map(Column.of_values, map(str, numbers), entries)])
