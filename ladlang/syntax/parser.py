"""Parses a program with Lark."""

import contextlib
from collections.abc import Container
from functools import cache
from pathlib import Path

from lark import Lark, Token, UnexpectedCharacters, UnexpectedToken
from platformdirs import user_cache_path

import ladlang_grammars
from ladlang.syntax.builder import Builder
from ladlang.syntax.mistakes import stray_character, unexpected_token
from ladlang.syntax.tokens import in_context
from ladlang.syntax.tree import Node, Statement
from ladlang.values import LadError, Source

MAX_CHARACTERS = 20_000_000
MAX_TOKENS = 500_000
MAX_NESTING = 100


@cache
def grammar() -> Lark:
    text = Path(ladlang_grammars.__file__).with_name("lad.lark").read_text(encoding="utf-8")
    # Lark's own choice of cache is a pickle in the shared temporary folder, which others could replace.
    tables: str | bool = False
    with contextlib.suppress(OSError):
        path = user_cache_path("ladlang", ensure_exists=True) / "parser"
        path.touch()
        tables = str(path)
    return Lark(text, parser="lalr", lexer="basic", propagate_positions=True, cache=tables)


def lex(source: Source) -> list[Token]:
    if len(source.text) > MAX_CHARACTERS:
        raise _too_long(source, f"{MAX_CHARACTERS:,} characters")
    tokens: list[Token] = []
    try:
        for token in grammar().lex(source.text):
            tokens.append(token)
            if len(tokens) > MAX_TOKENS:
                raise _too_long(source, f"{MAX_TOKENS:,} words and symbols")
    except UnexpectedCharacters as error:
        raise stray_character(source, error.pos_in_stream or 0) from None
    return in_context(tokens)


def parse(source: Source, queries: Container[str] = ()) -> list[Statement]:
    """The program's statements. The names of the `queries` only make the hints better."""
    end = len(source.text.rstrip())
    tokens = [*lex(source), Token("_END", "", start_pos=end, end_pos=end)]
    parser = grammar().parse_interactive("")
    for index, token in enumerate(tokens):
        try:
            parser.feed_token(token)
        except UnexpectedToken as error:
            raise unexpected_token(source, tokens, index, set(error.expected), queries) from None
    statements: list[Statement] = Builder(source).build(parser.feed_token(Token("$END", "")))
    for statement in statements:
        _limit_nesting(statement)
    return statements


def _limit_nesting(statement: Statement) -> None:
    level: list[Node] = [statement]
    for _ in range(MAX_NESTING):
        if not (level := [child for node in level for child in node.children()]):
            return
    raise LadError(f"this nests more than {MAX_NESTING} deep", "name its parts with `let`", statement.span)


def _too_long(source: Source, limit: str) -> LadError:
    return LadError(f"{source.name} is longer than the limit of {limit}", "keep data in a file, and `load` it")
