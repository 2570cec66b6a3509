from ladlang.control import Context
from ladlang.toolkit.setcover.engine import minimum_cover
from ladlang.toolkit.setcover.problem import SetCover, Solution


def integer_program(context: Context, problem: SetCover, solver: str = "highs") -> Solution:
    return minimum_cover(context, problem)
