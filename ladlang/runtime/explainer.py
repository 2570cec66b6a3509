"""`explain`: loads data and picks algorithms as a run would, but runs no query."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ladlang.planner import choose
from ladlang.runtime.engine import Engine
from ladlang.runtime.evaluator import Evaluator
from ladlang.syntax import tree
from ladlang.values import Record
from ladlang.values.explanation import Explanation, PlannedStep


class Pending(Exception):
    """Stands for a value that only running the numbered steps would give."""

    def __init__(self, *steps: int) -> None:
        self.steps = steps


class Explainer(Evaluator):
    def __init__(self, engine: Engine, values: Mapping[str, Any], directory: Path) -> None:
        super().__init__(engine, values, set(), directory)
        self.explanation = Explanation([])
        self.files_are_ready = True
        """False after a `save`, which might have written the very file that is loaded."""

    def outcome(self, node: tree.Node) -> Any:
        """The node's value, or a `Pending`. Every query below it becomes a step, inner ones first."""
        for call in node.walk():
            if isinstance(call, tree.Call) and call not in self.known:
                self.known[call] = self._plan(call)
        try:
            return self.evaluate(node)
        except Pending:
            return Pending(*self._awaited(node))

    def _value(self, node: tree.Node) -> Any:
        value = super()._value(node)
        if isinstance(value, Pending):
            raise value
        return value

    def _awaited(self, node: tree.Node) -> list[int]:
        known = self.values.get(node.name) if isinstance(node, tree.Name) else self.known.get(node)
        if isinstance(known, Pending):
            return list(known.steps)
        return sorted({step for child in node.children() for step in self._awaited(child)})

    def _plan(self, call: tree.Call) -> Any:
        number, after = len(self.explanation.steps) + 1, self._awaited(call)
        step = PlannedStep(number, call.span.line, " ".join(call.span.text.split()), after)
        self.explanation.steps.append(step)
        if call.query.text == "load":
            return self.evaluate(call) if self.files_are_ready and not after else Pending(number)
        if after:
            options = dict.fromkeys(each.name.text for each in call.options)
            request = Record(call.query.text, (), options, call.using.text if call.using else None)
        else:
            request = self.request(call)
        choice = choose(self.engine.catalog, request, None if after else self.engine.context())
        step.algorithm, step.summary = choice.algorithm.name, choice.algorithm.summary
        step.provisional, step.passed_over = choice.provisional, choice.passed_over
        return Pending(number)
