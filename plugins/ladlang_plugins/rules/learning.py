"""From a dataset to a rule set."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ladlang.plugin import Answer, Context, LadError, WrongAnswer
from ladlang.values import Dataset, Rule, RuleSet
from ladlang.values.columns import Value
from ladlang.values.rules import ALWAYS
from ladlang_plugins.rules.boosting import Booster
from ladlang_plugins.rules.lists import errors_of, first_match
from ladlang_plugins.rules.logistic import Model
from ladlang_plugins.rules.table import Table, table_of

ERROR = 0.25
LN = 0.5
LIN = 1000
DIRECTIONS = 4
SLACK = 0.0


def learn(context: Context, data: Dataset, price: float | None, type: int, seed: int) -> Answer:
    label = data.classes("rules")
    data = data.take(label.cells >= 0) if label.missing.any() else data
    label = data.classes("rules")
    used, labels = np.unique(label.cells, return_inverse=True)
    names = [(label.values or ())[each] for each in used]
    directions = []
    if type == 2:
        from ladlang.toolkit.directions import find_directions

        directions = find_directions(context, data, DIRECTIONS)
    table = table_of(context, data, labels, directions, seed)
    rows = float(table.mass.sum())
    price = (1 if price is None else price) * max(math.log(rows) * LN, rows / LIN)
    *_, model = Booster(context, table, price).models()
    listed = first_match(context, model, price * ERROR)
    if listed.errors <= errors_of(model) + price * ERROR * (model.cost - listed.cost) + SLACK:
        rules = RuleSet(
            tuple(Rule(table.condition(model.votes[at].pattern), names[to]) for at, to in listed.steps), True
        )
    else:
        rules = weighted(table, model, names)
    rules = rules.measured(data)
    return Answer("heuristic", size=rules.size, conditions=rules.conditions, rules=rules)


def weighted(table: Table, model: Model, names: list[Value]) -> RuleSet:
    bases, rules = np.zeros(len(names)), []
    for vote, weight in zip(model.votes, model.weights.tolist(), strict=True):
        if not vote.pattern:
            bases[vote.target] = weight
        elif len(names) == 2 and weight < 0:
            rules.append(Rule(table.condition(vote.pattern), names[0], round(-weight, 2)))
        else:
            rules.append(Rule(table.condition(vote.pattern), names[vote.target], round(weight, 2)))
    rules.sort(key=lambda rule: (names.index(rule.decision), -(rule.weight or 0)))
    rules += [Rule(ALWAYS, name, round(base, 2)) for name, base in zip(names, (bases - bases.min()).tolist())]
    return RuleSet(tuple(rules))
