"""Parts that one plugin lets others add to, such as measures or comparison criteria."""

from dataclasses import dataclass
from typing import TypeVar

from ladlang.values import LadError, suggest


@dataclass(frozen=True)
class Extension:
    """Each direct subclass is a kind of extension, within which names are unique."""

    name: str
    summary: str

    @classmethod
    def kind(cls) -> str:
        root = next(each for each in cls.__mro__ if Extension in each.__bases__)
        return "".join(" " + each.lower() if each.isupper() else each for each in root.__name__).strip()


E = TypeVar("E", bound=Extension)


class Extensions(list[Extension]):
    """All that the plugins added. A declared function gets them by naming `extensions` as a parameter."""

    def of(self, kind: type[E]) -> dict[str, E]:
        return {each.name: each for each in self if isinstance(each, kind)}

    def find(self, kind: type[E], name: str) -> E:
        if name not in (known := self.of(kind)):
            raise LadError(f"there is no {kind.kind()} `{name}`", suggest(name, known, "known ones"))
        return known[name]
