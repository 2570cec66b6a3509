"""One layout for programs: it sets spaces and indentation, and keeps line breaks and comments."""

import re
from dataclasses import dataclass, field

from lark import Token

from ladlang.syntax.parser import lex, parse
from ladlang.syntax.tokens import CLOSING, OPENING
from ladlang.values import Source

INDENT = "    "
_TIGHT_AFTER = {"LPAR", "LSQB", "DOT", "TILDE", "SIGN"}
_TIGHT_BEFORE = {"RPAR", "RSQB", "DOT", "COMMA", "_END"}


@dataclass
class Line:
    level: int = 0
    code: str = ""
    comment: str = ""


@dataclass
class Layout:
    lines: list[Line] = field(default_factory=lambda: [Line()])
    open_levels: list[int] = field(default_factory=list)
    """The level of the line on which each open bracket stands."""

    def skip(self, gap: str) -> None:
        """Take in the line ends and comments between two tokens."""
        for at, piece in enumerate(gap.split("\n")):
            if at:
                self.lines.append(Line(self.open_levels[-1] + 1 if self.open_levels else 0))
            self.lines[-1].comment = piece.strip() or self.lines[-1].comment

    def add(self, token: Token, previous: Token | None) -> None:
        line = self.lines[-1]
        closed = self.open_levels.pop() if token.type in CLOSING else None
        if line.code:
            is_tight = token.type in _TIGHT_BEFORE or (previous is not None and previous.type in _TIGHT_AFTER)
            line.code += " " * (not is_tight)
        elif closed is not None:
            line.level = closed
        elif not self.open_levels and previous is not None and previous.type != "_END":
            line.level = 1
        if token.type == "PATTERN_SET":
            self._add_patterns(token[1:-1])
        else:
            line.code += " ".join(token.split()) if token[0].isalpha() else token
        if token.type in OPENING:
            self.open_levels.append(line.level)

    def _add_patterns(self, inside: str) -> None:
        level = self.lines[-1].level
        self.lines[-1].code += "{"
        for at, text in enumerate(inside.split("\n")):
            if at:
                self.lines.append(Line(level + 1))
            code, mark, comment = text.partition("#")
            line = self.lines[-1]
            line.code = f"{line.code} {' '.join(re.sub(r' *,', ', ', ' '.join(code.split())).split())}".strip()
            line.comment = (mark + comment).strip()
        last = self.lines[-1]
        if not last.code:
            last.level = level
        last.code += "}" if not last.code or last.code.endswith("{") else " }"

    def text(self) -> str:
        codes = [INDENT * line.level + line.code if line.code or line.comment else "" for line in self.lines]
        trailing = [bool(line.code and line.comment) for line in self.lines]
        texts = []
        for at, line in enumerate(self.lines):
            # Comments after neighbouring lines start in one column.
            start = stop = at
            while trailing[at] and start and trailing[start - 1]:
                start -= 1
            while stop < len(codes) and trailing[stop]:
                stop += 1
            texts.append(codes[at].ljust(max((len(each) + 2 for each in codes[start:stop]), default=0)) + line.comment)
        return re.sub(r"\n{3,}", "\n\n", "\n".join(texts)).strip("\n") + "\n" * any(texts)


def formatted(source: Source) -> str:
    """Raises `LadError` if the program does not parse."""
    parse(source)
    layout, previous, done = Layout(), None, 0
    for token in lex(source):
        if token != "\n":
            layout.skip(source.text[done : token.start_pos])
            layout.add(token, previous)
            done = token.end_pos or 0
        previous = token
    layout.skip(source.text[done:])
    return layout.text()
