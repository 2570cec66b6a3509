"""Checks of audits. A witness is tested by evaluating the rules, and a claim of none on the domain's rows."""

from collections.abc import Callable

import numpy as np

from ladlang.plugin import Answer, Context, WrongAnswer
from ladlang.values import Dataset, RuleSet
from ladlang.values.arrays import Flags
from ladlang_plugins.audits.decisions import both_match, is_same, is_undecided
from ladlang_plugins.audits.space import as_table

SAMPLED_ROWS = 10_000


def check_equiv(answer: Answer, left: RuleSet, right: RuleSet, domain: Dataset | None) -> None:
    def differ(rows: Dataset) -> Flags:
        same = np.array([[is_same(one, other) for other in (*right.classes, None)] for one in (*left.classes, None)])
        return np.asarray(~same[left.decide(rows).chosen, right.decide(rows).chosen])

    _check(answer, differ, domain)


def check_disjoint(answer: Answer, left: RuleSet, right: RuleSet, domain: Dataset | None) -> None:
    _check(answer, both_match(left, right).holds, domain)


def check_complete(answer: Answer, rules: RuleSet, domain: Dataset | None) -> None:
    _check(answer, is_undecided(rules).holds, domain)


def _check(answer: Answer, is_witness: Callable[[Dataset], Flags], domain: Dataset | None) -> None:
    if answer.status == "stopped":
        return
    if answer["holds"] != (answer["witness"] is None):
        raise WrongAnswer("the decision does not follow from the witness")
    if answer["witness"] is not None and not is_witness(as_table(answer["witness"]))[0]:
        raise WrongAnswer(f"{answer['witness']} is no witness")
    if answer["holds"] and domain is not None and is_witness(domain.take(slice(SAMPLED_ROWS))).any():
        raise WrongAnswer("it missed a witness among the domain's own rows")


def check_cover(context: Context, answer: Answer, rules: RuleSet, domain: Dataset | None, solver: str) -> None:
    if context.ask("equiv", rules, answer["rules"], domain=domain, solver=solver).holds is False:
        raise WrongAnswer("the new rules decide some row differently")
