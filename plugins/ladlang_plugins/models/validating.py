"""Cross-validation by replaying how a model was made."""

from functools import partial
from statistics import fmean

import numpy as np

from ladlang.plugin import Answer, Context, LadError
from ladlang.toolkit.replay import Replay, first_dataset, is_learned
from ladlang.toolkit.sampling import stratified_order
from ladlang.values import Column, Dataset, RuleSet
from ladlang.values.arrays import Ints
from ladlang_plugins.models.classifying import decided, scored


def validate(context: Context, model: RuleSet, folds: int, seed: int) -> Answer:
    if (learned_from := first_dataset(model)) is None:
        hint = "to score rules that were written or loaded, use `classify MODEL, DATA`"
        raise LadError("`validate` needs a model that this program learned from a dataset", hint)
    rows = _as_loaded(learned_from)
    rows = rows.take(~rows.classes("validate").missing)
    if folds > len(rows):
        raise LadError(f"{len(rows)} labelled rows cannot make {folds} folds")
    order = stratified_order(rows, seed)
    tests = [np.sort(order[fold::folds]) for fold in range(folds)]
    models = context.map(partial(_relearned, model), [rows.row_numbers(each) for each in tests])
    parts = [decided(each, rows.take(test)) for each, test in zip(models, tests, strict=True)]
    back = np.argsort(np.concatenate(tests))
    decisions = [_stacked(columns).take(back) for columns in zip(*parts, strict=True)]
    means = {"size": fmean(each.size for each in models), "conditions": fmean(each.conditions for each in models)}
    return Answer(**scored(context, rows, decisions), **means)


def _as_loaded(learned_from: Dataset) -> Dataset:
    """The same rows as they were before any step learned from them, since each fold may pick other columns."""
    raw = learned_from
    while is_learned(raw) and (earlier := first_dataset(raw)) is not None:
        raw = earlier
    return raw.take(np.isin(raw.row_numbers(), learned_from.row_numbers())).with_roles(learned_from.label)


def _relearned(model: RuleSet, context: Context, test_rows: Ints) -> RuleSet:
    again: RuleSet = Replay(context, test_rows).of(model)
    return again


def _stacked(columns: tuple[Column, ...]) -> Column:
    if columns[0].is_numeric:
        return Column(columns[0].name, np.concatenate([each.cells for each in columns]))
    return Column.of_values(columns[0].name, [cell for each in columns for cell in each.to_list()])
