"""Rule sets and conditions as JSON data."""

import math
from typing import Any

from ladlang.values import Condition, Rule, RuleSet
from ladlang.values.columns import Value
from ladlang.values.conditions import COMPARATORS, And, Compare, CompareSum, Junction, Member, Missing, Not, Or


def rules_data(rules: RuleSet) -> dict[str, Any]:
    listed = [
        {"class": each.decision, "text": str(each.condition), "condition": condition_data(each.condition)}
        | {"weight": each.weight, "coverage": each.coverage, "precision": each.precision, "shares": each.shares}
        for each in rules.rules
    ]
    return {"label": rules.label, "has_else": rules.has_else, "rules": listed}


def condition_data(condition: Condition) -> list[Any]:
    match condition:
        case Compare():
            return ["compare", condition.column, condition.operator, condition.value]
        case CompareSum():
            return ["sum", condition.terms, condition.operator, condition.value]
        case Member():
            return ["not in" if condition.negated else "in", condition.column, condition.values]
        case Missing():
            return ["missing", condition.column]
        case Not():
            return ["not", condition_data(condition.inner)]
    assert isinstance(condition, Junction)
    return ["and" if isinstance(condition, And) else "or", *map(condition_data, condition.parts)]


def read_rules(data: dict[str, Any]) -> RuleSet:
    rules = tuple(
        Rule(
            read_condition(each["condition"]),
            _value(each["class"]),
            **{name: _number(each[name]) for name in ("weight", "coverage", "precision") if each[name] is not None},
            shares=tuple((_value(name), _number(share)) for name, share in each["shares"]),
        )
        for each in data["rules"]
    )
    return RuleSet(rules, bool(data["has_else"] and rules), data["label"])


def read_condition(data: Any) -> Condition:
    """Exports write operators and numbers into code as they are, so each is checked here."""
    match data:
        case ["compare", str(column), str(operator), value] if operator in COMPARATORS:
            return Compare(column, operator, _value(value))
        case ["sum", [_, *_] as terms, str(operator), value] if operator in COMPARATORS:
            return CompareSum(tuple((_number(factor), str(name)) for factor, name in terms), operator, _number(value))
        case ["in" | "not in" as operator, str(column), list(values)]:
            return Member(column, tuple(map(_value, values)), negated=operator == "not in")
        case ["missing", str(column)]:
            return Missing(column)
        case ["not", inner]:
            return Not(read_condition(inner))
        case ["and" | "or" as connective, *parts]:
            return (And if connective == "and" else Or)(tuple(map(read_condition, parts)))
    raise ValueError(f"{str(data)[:80]} is not a condition")


def _value(data: Any) -> Value:
    if not isinstance(data, str | int | float):
        raise TypeError(f"{str(data)[:80]} is not a value")
    return data


def _number(data: Any) -> Any:
    if not math.isfinite(data):
        raise ValueError(f"{data} is not a finite number")
    return data
