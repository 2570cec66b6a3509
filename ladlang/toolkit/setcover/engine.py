from collections.abc import Callable
from typing import Any

import numpy as np

from ladlang.control import Context
from ladlang.toolkit.setcover.problem import SetCover, Solution


def minimum_cover(
    context: Context,
    problem: SetCover,
    *,
    start: Any = None,
    bound: int = 0,
    seed: int = 0,
    solver: str = "highs",
    prove: bool = True,
    on_better: Callable[[Solution], None] | None = None,
) -> Solution:
    import highspy

    m, n = problem.row_count, problem.column_count
    if not m:
        return Solution(np.zeros(0, np.int64), 0)
    h = highspy.Highs()
    h.setOptionValue("output_flag", False)
    h.setOptionValue("mip_rel_gap", 0.0)
    h.setOptionValue("time_limit", min(context.remaining, 1e9 if prove else 1.0))
    h.addVars(n, np.zeros(n), np.ones(n))
    every = np.arange(n, dtype=np.int32)
    h.changeColsCost(n, every, np.ones(n))
    h.changeColsIntegrality(n, every, np.ones(n, np.uint8))
    h.addRows(
        m,
        np.ones(m),
        np.full(m, np.inf),
        len(problem.columns),
        problem.starts[:-1].astype(np.int32),
        problem.columns,
        np.ones(len(problem.columns)),
    )
    h.run()
    info = h.getInfo()
    if info.primal_solution_status == 2:
        columns = np.flatnonzero(np.array(h.getSolution().col_value) > 0.5)
    else:
        columns = np.unique(problem.columns[problem.starts[:-1]]).astype(np.int64)
    solution = Solution(columns, max(bound, int(np.ceil(max(1, info.mip_dual_bound) - 1e-6))))
    if on_better:
        on_better(solution)
    return solution
