"""The rows that a classifier learns from."""

import numpy as np

from ladlang.control import Context
from ladlang.values import Dataset, LadError
from ladlang.values.columns import Value
from ladlang.values.text import plural


def counted(data: Dataset, query: str) -> Dataset:
    """The rows that have a label and some weight."""
    kept = ~data.classes(query).missing & (True if data.weights is None else data.weights > 0)
    if not kept.any():
        raise LadError("there are no rows with a label to learn from")
    return data if kept.all() else data.take(kept)


def note_unlabelled(context: Context, data: Dataset, query: str) -> None:
    if unlabelled := int(data.classes(query).missing.sum()):
        context.note(f"left out {plural(unlabelled, 'row')} without a label")


def commonest_class(data: Dataset, query: str) -> Value:
    """Among `counted` rows."""
    label = data.classes(query)
    return (label.values or ())[np.bincount(label.cells, data.weights).argmax()]
