"""The outside set as clauses, and each pattern inside as assumptions."""

from ladlang.control import Context
from ladlang.toolkit.sat import Sat, literals_of
from ladlang_plugins.compare.questions import Question


def find(context: Context, question: Question) -> str | None:
    first, *others = question.inside
    with Sat(context) as sat:
        sat.exclude(question.outside)
        for other in others:
            selectors = range(first.width + 1, first.width + 1 + len(other))
            for selector, literals in zip(selectors, literals_of(other), strict=True):
                sat.add([-selector, literal] for literal in literals)
            sat.add([list(selectors)])
        for assumptions in literals_of(first):
            if sat.solve(assumptions):
                return sat.string(first.width)
    return None
