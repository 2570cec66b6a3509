"""Finds a witness as an integer program whose optimum is 0 exactly when there is one."""

from ladlang.control import Context, Stopped
from ladlang.toolkit import ilp
from ladlang.toolkit.sat import literals_of
from ladlang_plugins.compare.questions import Question


def find(context: Context, question: Question, solver: str) -> str | None:
    width, inside = question.outside.width, list(map(literals_of, question.inside))
    builder = f"{__package__}.ilp_model:witness_model"
    outcome = ilp.solve(context, builder, width, inside, literals_of(question.outside), solver=solver)
    context.count("nodes", outcome.nodes)
    if outcome.values is not None and outcome.objective is not None and outcome.objective < 0.5:
        return "".join("01"[round(each)] for each in outcome.values["x"])
    if outcome.status == "stopped":
        raise Stopped
    return None
