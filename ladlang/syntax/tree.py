"""The syntax tree. Every node knows its place in the source."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ladlang.values import Span


@dataclass(eq=False)
class Node:
    span: Span

    def children(self) -> Iterator["Node"]:
        for part in vars(self).values():
            yield from (each for each in (part if isinstance(part, tuple) else (part,)) if isinstance(each, Node))

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, inner ones first."""
        for child in self.children():
            yield from child.walk()
        yield self


@dataclass(eq=False)
class Word(Node):
    """A name that is not a variable: of a query, an option, an algorithm or a field."""

    text: str


@dataclass(eq=False)
class Literal(Node):
    value: Any


@dataclass(eq=False)
class Name(Node):
    name: str


@dataclass(eq=False)
class ColumnName(Node):
    name: str


@dataclass(eq=False)
class Items(Node):
    items: tuple[Node, ...]


@dataclass(eq=False)
class Access(Node):
    subject: Node
    field: Word


@dataclass(eq=False)
class Unary(Node):
    operator: str
    operand: Node


@dataclass(eq=False)
class Operation(Node):
    """One operator between several operands. A subtraction is a sum with a negated operand."""

    operator: str
    operands: tuple[Node, ...]


@dataclass(eq=False)
class Comparison(Node):
    operators: tuple[str, ...]
    operands: tuple[Node, ...]


@dataclass(eq=False)
class IsMissing(Node):
    operand: Node


@dataclass(eq=False)
class Where(Node):
    subject: Node
    condition: Node


@dataclass(eq=False)
class Rule(Node):
    condition: Node
    decision: Node
    weight: Node | None


@dataclass(eq=False)
class Rules(Node):
    rules: tuple[Rule, ...]
    otherwise: Node | None


@dataclass(eq=False)
class Setting(Node):
    name: Word
    value: Node


@dataclass(eq=False)
class Call(Node):
    query: Word
    arguments: tuple[Node, ...]
    options: tuple[Setting, ...]
    using: Word | None
    within: Node | None


@dataclass(eq=False)
class Statement(Node):
    value: Node


@dataclass(eq=False)
class Binding(Statement):
    keyword: str
    name: Word


@dataclass(eq=False)
class Assert(Statement):
    pass


@dataclass(eq=False)
class Save(Statement):
    path: Node
    options: tuple[Setting, ...]


@dataclass(eq=False)
class Explain(Statement):
    pass


@dataclass(eq=False)
class Show(Statement):
    pass


def constant(node: Node) -> Any:
    """The value of a literal or of a list of literals, else None."""
    if isinstance(node, Items):
        items = [constant(each) for each in node.items]
        return None if any(each is None for each in items) else items
    return node.value if isinstance(node, Literal) else None
