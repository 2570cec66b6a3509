"""Answers one query: converts its input, picks an algorithm, runs it on time and checks the answer."""

import logging
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from ladlang.control import Context, Machine, Stopped, WorkerFailed
from ladlang.planner import Catalog, choose
from ladlang.planner.choice import inputs_of
from ladlang.planner.signatures import check_arity, find_option
from ladlang.plugin import Answer, Query, WrongAnswer
from ladlang.plugin.declarations import call
from ladlang.plugin.types import BOOLEAN, type_of
from ladlang.runtime.operators import plain
from ladlang.runtime.supervisor import Interrupted, Progress, Supervisor
from ladlang.values import LadError, Record, Result
from ladlang.values.origins import FIELD, part_of, traced

_log = logging.getLogger("ladlang")

# After a stop, the algorithm and then the checker must be done by these times.
ALGORITHM_PATIENCE = 0.35
CHECKER_PATIENCE = 0.85


class Engine:
    def __init__(self, catalog: Catalog, machine: Machine, progress: Progress | None = None) -> None:
        self.catalog = catalog
        self.machine = machine
        self.progress = progress

    def request(
        self, name: str, arguments: Sequence[Any], options: Mapping[str, Any], using: str | None
    ) -> Record:
        """A call, checked against the query's declaration, with its values converted. A null option is unset."""
        query = self.query_for(name, arguments)
        name = query.key
        check_arity(query, len(arguments))
        if using is not None:
            self.catalog.algorithm(name, using)
        declared = {option: find_option(self.catalog, query, option, using) for option in options}
        return Record(
            name,
            tuple(each.type.convert(value) for each, value in zip(query.arguments, arguments, strict=True)),
            {key: declared[key].type.convert(value) for key, value in options.items() if value is not None},
            using,
            query.blind,
        )

    def query_for(self, name: str, arguments: Sequence[Any]) -> Query:
        if not arguments or "/" in name:
            return self.catalog.query(name)
        return self.catalog.variants_for(name, type_of(plain(arguments[0])))[0]

    def context(self, seconds: float | None = None, parent: Context | None = None) -> Context:
        return parent.child(seconds) if parent else Context(self.machine, seconds, asker=self._ask)

    def _ask(
        self,
        parent: Context,
        name: str,
        arguments: Sequence[Any],
        options: Mapping[str, Any],
        using: str | None,
    ) -> Any:
        return self.answer(self.request(name, arguments, options, using), parent=parent)

    def answer(
        self,
        request: Record,
        within: float | None = None,
        parent: Context | None = None,
        partial: bool = False,
    ) -> Any:
        """The result of a request. `partial` says that its input came from a list that was cut short."""
        query = self.catalog.query(request.query)
        context = self.context(within, parent)
        supervisor = Supervisor(query.name, context, None if parent else self.progress)
        algorithm = choose(self.catalog, request, context).algorithm
        inputs = inputs_of(self.catalog, algorithm, request, context)
        with blaming(f"`{query.name} using {algorithm.name}` (plugin `{self.catalog.plugin_of(algorithm)}`)"):
            try:
                answer = self._checked(
                    query, inputs, self._found(algorithm.run, inputs, supervisor), supervisor
                )
            except Stopped:
                answer = _fallback(query, inputs, supervisor, asked=parent is not None)
            finally:
                context.cancel()
        if query.returns is not None:
            for note in context.notes:
                _log.warning(note)
            answer = traced(answer, request)
        else:
            answer = _as_result(query, algorithm.name, request, answer, supervisor, partial)
        if supervisor.interrupted:
            raise Interrupted(answer)
        return answer

    def _found(self, run: Any, inputs: dict[str, Any], supervisor: Supervisor) -> Any:
        context = supervisor.context
        try:
            return supervisor.run(lambda: call(run, inputs), ALGORITHM_PATIENCE)
        except Stopped:
            pass
        except MemoryError:
            context.note("memory ran out")
        if context.best is None:
            raise Stopped
        return Answer("stopped", **supervisor.run(context.best, CHECKER_PATIENCE).fields)

    def _checked(self, query: Query, inputs: dict[str, Any], answer: Any, supervisor: Supervisor) -> Any:
        if query.returns is not None:
            answer = query.returns.convert(answer)
        elif not isinstance(answer, Answer):
            raise WrongAnswer(f"it is a {type(answer).__name__}, not an Answer")
        elif unknown := answer.fields.keys() - {each.name for each in query.fields}:
            raise WrongAnswer(f"`{query.name}` has no field `{min(unknown)}`")
        if (check := query.check) is not None:
            # The checker outlives the deadline a little, so it needs a context of its own.
            context = self.context()
            try:
                supervisor.run(
                    lambda: call(check, {**inputs, "context": context, "answer": answer}), CHECKER_PATIENCE
                )
            finally:
                context.cancel()
        return answer


def _as_result(
    query: Query, algorithm: str, request: Record, answer: Answer, supervisor: Supervisor, partial: bool
) -> Result:
    status = "stopped" if partial else answer.status
    undecided = [each.name for each in query.fields if each.name == query.main and each.type is BOOLEAN]
    fields = {each.name: part_of(request, FIELD, each.name, answer[each.name]) for each in query.fields}
    if status == "stopped":
        fields.update(dict.fromkeys(undecided))
    return Result(
        query.name,
        algorithm,
        status,
        seconds=time.monotonic() - supervisor.started,
        fields=fields,
        main=query.main,
        notes=tuple(supervisor.context.notes),
        record=request,
        unused=frozenset(each.name for each in query.fields if each.optional and fields[each.name] is None),
        partial=partial or (status == "stopped" and query.enumerates),
    )


def _fallback(query: Query, inputs: dict[str, Any], supervisor: Supervisor, asked: bool) -> Answer:
    if query.returns is None:
        return Answer("stopped", **call(query.fallback, inputs).fields if query.fallback else {})
    if asked:
        raise Stopped
    if supervisor.interrupted:
        raise Interrupted(None)
    reason = ", ".join(supervisor.context.notes) or "time ran out"
    raise LadError(f"`{query.name}` was stopped ({reason}), and part of its answer would be of no use")


@contextmanager
def blaming(culprit: str, unless: tuple[type[Exception], ...] = ()) -> Iterator[None]:
    """Turn a plugin's fault into an error that names it."""
    expected: tuple[type[Exception], ...] = (LadError, Stopped, MemoryError, *unless)
    try:
        yield
    except expected:
        raise
    except WrongAnswer as error:
        raise LadError(
            f"{culprit} gave a wrong answer: {error}", "try another algorithm with `using`"
        ) from error
    except WorkerFailed as error:
        raise LadError(f"the solver of {culprit} failed: {error}", "try another `solver`") from error
    except (Exception, SystemExit) as error:
        hint = "this is a fault in the plugin; LADLANG_DEBUG=1 shows the traceback"
        raise LadError(f"{culprit} failed: {type(error).__name__}: {error}", hint) from error
