"""The Pyomo models of audits. They are imported only in a solver worker."""

from typing import Any

import pyomo.environ as pyo

Inequality = tuple[dict[int, float], float, bool]
"""Factors by variable, the least value of their sum, and whether the sum must exceed it."""


def _model() -> Any:
    model = pyo.ConcreteModel()
    model.rows = pyo.ConstraintList()
    return model


def votes(variables: int, clauses: list[list[int]], leads: list[tuple[int, dict[int, int], int]]) -> Any:
    """Any truth values that satisfy the clauses and the leads."""
    model = _model()
    model.x = pyo.Var(range(1, variables + 1), domain=pyo.Binary)

    def truth(literal: int) -> Any:
        return model.x[literal] if literal > 0 else 1 - model.x[-literal]

    for clause in clauses:
        model.rows.add(sum(map(truth, clause)) >= 1)
    for condition, weights, least in leads:
        if (slack := least - sum(min(0, each) for each in weights.values())) > 0:
            model.rows.add(
                sum(weight * truth(each) for each, weight in weights.items()) + slack * truth(-condition) >= least
            )
    model.cost = pyo.Objective(expr=model.x[1])
    return model


def contradiction(variables: int, inequalities: list[Inequality]) -> Any:
    """Multipliers that add few of the inequalities up to 0 > 0. By Motzkin's theorem, none exist if a point does."""
    model = _model()
    model.y = pyo.Var(range(len(inequalities)), domain=pyo.NonNegativeReals)
    model.excess = pyo.Var(domain=pyo.NonNegativeReals)
    for variable in range(variables):
        if terms := [
            factors[variable] * model.y[at] for at, (factors, _, _) in enumerate(inequalities) if factors.get(variable)
        ]:
            model.rows.add(sum(terms) == 0)
    model.rows.add(sum(least * model.y[at] for at, (_, least, _) in enumerate(inequalities)) == model.excess)
    model.rows.add(model.excess + sum(model.y[at] for at, each in enumerate(inequalities) if each[2]) == 1)
    model.cost = pyo.Objective(expr=sum(model.y.values()))
    return model


def point(whole: list[bool], inequalities: list[Inequality], padded: bool) -> Any:
    """A point with as much room as it can get: from the strict inequalities, or from all if `padded`."""
    model = _model()
    model.x = pyo.Var(range(len(whole)), domain=lambda _, at: pyo.Integers if whole[at] else pyo.Reals)
    model.room = pyo.Var(bounds=(0, 1))
    for factors, least, is_strict in inequalities:
        needs_room = int(is_strict or (padded and len(factors) > 1))
        model.rows.add(sum(factor * model.x[at] for at, factor in factors.items()) - needs_room * model.room >= least)
    model.cost = pyo.Objective(expr=-model.room)
    return model
