"""`where`, on a dataset, a list, or a result that has one."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from ladlang.plugin.types import DATASET
from ladlang.values import Condition, LadError, Listing, Result
from ladlang.values.display import list_of

ROWS_AT_ONCE = 1 << 20


def _list_in(subject: Any) -> Listing:
    if not isinstance(subject, Result):
        return subject if isinstance(subject, Listing) else DATASET.convert(subject)
    if (listed := list_of(subject)) is None:
        raise LadError(
            f"this result of `{subject.query}` has no single list to filter", "pick one of its fields"
        )
    return listed


def filterable_columns(subject: Any, names: Collection[str]) -> list[str]:
    return _list_in(subject).take(slice(0)).filter_table(names).columns


def filtered(subject: Any, condition: Condition) -> Any:
    listed, names = _list_in(subject), condition.columns()
    flags = [condition.holds(batch.filter_table(names)) for batch in listed.batches(ROWS_AT_ONCE)]
    kept = listed.take(np.flatnonzero(np.concatenate(flags)))
    if not isinstance(subject, Result):
        return kept
    figures = kept.figures()
    fields = {
        name: kept if each is listed else figures.get(name, each) for name, each in subject.fields.items()
    }
    return replace(subject, fields=fields, notes=(*subject.notes, f"filtered by {condition}"))
