"""Turns what Lark parsed into the syntax tree. Each method builds the grammar rule of its name."""

import math
import re
from typing import Any

from lark import Token, Tree

from ladlang.syntax import tree
from ladlang.syntax.tree import Node, Setting, Word
from ladlang.values import Duration, LadError, PatternSet, Source, Span
from ladlang.values.patterns import first_fault
from ladlang.values.text import RESERVED, unquote

SECONDS_IN = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
_CONSTANTS = {"true": True, "false": False, "null": None}
MAX_DIGITS = 4000


def span_of(source: Source, place: Any) -> Span:
    """The span of a token, or of a parsed rule's `meta`."""
    return Span(source, getattr(place, "start_pos", 0), getattr(place, "end_pos", 0))


class Builder:
    def __init__(self, source: Source) -> None:
        self.source = source

    def build(self, parsed: Tree[Token]) -> Any:
        built: dict[int, Any] = {}
        for rule in parsed.iter_subtrees():  # Inner ones first, with no recursion to overflow.
            parts = [built.pop(id(each)) if isinstance(each, Tree) else each for each in rule.children]
            method = getattr(self, rule.data, None)
            span = span_of(self.source, rule.meta)
            built[id(rule)] = method(span, *parts) if method else Tree(rule.data, parts, rule.meta)
        return built[id(parsed)]

    def _word(self, token: Token) -> Word:
        return Word(span_of(self.source, token), str(token))

    def start(self, span: Span, *statements: tree.Statement) -> list[tree.Statement]:
        return list(statements)

    def binding(self, span: Span, keyword: Token, name: Token, value: Node) -> Node:
        if name in RESERVED:
            raise LadError(f"`{name}` is a reserved word", "choose another name", self._word(name).span)
        return tree.Binding(span, value, str(keyword), self._word(name))

    def check(self, span: Span, value: Node) -> Node:
        return tree.Assert(span, value)

    def save(self, span: Span, value: Node, path: Node, options: list[Setting] | None) -> Node:
        return tree.Save(span, value, path, tuple(options or ()))

    def explain(self, span: Span, value: Node) -> Node:
        return tree.Explain(span, value)

    def show(self, span: Span, value: Node) -> Node:
        return tree.Show(span, value)

    def call(self, span: Span, name: Token, *parts: Any) -> Node:
        query = self._word(name)
        if self.source.text.startswith("(", query.span.end):
            hint = f"write `{name} A, B`, and put a query that is an argument in parentheses: `({name} A)`"
            raise LadError("a query takes its arguments without parentheses", hint, query.span)
        once: dict[str, Any] = {}
        for clause in (each for each in parts if isinstance(each, Tree)):
            if clause.data in once:
                raise LadError(f"`{clause.data}` is given twice", span=span_of(self.source, clause.meta))
            once[clause.data] = clause.children
        options = tuple(setting for part in parts if isinstance(part, list) for setting in part)
        using = self._word(once["using"][0]) if "using" in once else None
        within = once["within"][0] if "within" in once else None
        return tree.Call(span, query, tuple(once.get("arguments", ())), options, using, within)

    def options(self, span: Span, *settings: Setting) -> list[Setting]:
        return list(settings)

    def setting(self, span: Span, name: Token, value: Node) -> Setting:
        return Setting(span, self._word(name), value)

    def where(self, span: Span, subject: Node, condition: Node) -> Node:
        return tree.Where(span, subject, condition)

    def operation(self, span: Span, first: Node, *rest: Any) -> Node:
        if not rest:
            return first
        operands = [
            self.unary(operand.span, operator, operand) if operator == "-" else operand
            for operator, operand in zip(rest[::2], rest[1::2], strict=True)
        ]
        return tree.Operation(span, rest[0].replace("-", "+"), (first, *operands))

    def unary(self, span: Span, operator: Token, operand: Node) -> Node:
        if operator == "-" and isinstance(operand, tree.Literal) and type(operand.value) in (int, float):
            return tree.Literal(span, -operand.value)
        return tree.Unary(span, str(operator), operand)

    def comparison(self, span: Span, *parts: Any) -> Node:
        return tree.Comparison(span, tuple(" ".join(each.split()) for each in parts[1::2]), parts[::2])

    def missing(self, span: Span, operand: Node, test: Token) -> Node:
        missing = tree.IsMissing(span, operand)
        return missing if test.type == "IS_MISSING" else tree.Unary(span, "not", missing)

    def field(self, span: Span, subject: Node, name: Token) -> Node:
        return tree.Access(span, subject, self._word(name))

    def name(self, span: Span, name: Token) -> Node:
        return tree.Name(span, str(name))

    def column(self, span: Span, name: Token) -> Node:
        return tree.ColumnName(span, _value_of(name, span))

    def literal(self, span: Span, token: Token) -> Node:
        return tree.Literal(span, _value_of(token, span))

    def items(self, span: Span, *items: Node) -> Node:
        return tree.Items(span, items)

    def rules(self, span: Span, *parts: Any) -> Node:
        return tree.Rules(span, parts[:-1], parts[-1])

    def rule(self, span: Span, condition: Node, decision: Node, weight: Node | None) -> Node:
        return tree.Rule(span, condition, decision, weight)

    def otherwise(self, span: Span, decision: Node) -> Node:
        return decision

    def group(self, span: Span, value: Node) -> Node:
        return value


def _value_of(token: Token, span: Span) -> Any:
    try:
        match token.type:
            case "TEXT" | "COLUMN":
                return unquote(token)
            case "NUMBER":
                return _number(token)
            case "DURATION":
                amount = token.rstrip("msh")
                return Duration(float(amount) * SECONDS_IN[token[len(amount) :]])
            case "PATTERN_SET":
                return _pattern_set(span)
        return _CONSTANTS[token]
    except LadError as error:
        raise error.at(span) from None


def _number(text: str) -> float:
    whole = text.replace("_", "").isdigit()
    if len(text) > MAX_DIGITS or not (whole or math.isfinite(float(text))):
        raise LadError("this number is too large")
    return int(text) if whole else float(text)


def _pattern_set(span: Span) -> PatternSet:
    found = re.compile(r"#.*|[^\s,#]+").finditer(span.source.text, span.start + 1, span.end - 1)
    words = [each for each in found if not each[0].startswith("#")]
    texts = [each[0] for each in words]
    if fault := first_fault(texts):
        index, reason = fault
        hint = "patterns in braces need no quotes" if texts[index][0] in "\"'" else None
        raise LadError(reason, hint, Span(span.source, *words[index].span()))
    return PatternSet.of(texts)
