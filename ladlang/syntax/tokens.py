"""The decisions that need a token's neighbours, taken between the lexer and the parser."""

from collections.abc import Iterable

from lark import Token

from ladlang.values.text import RESERVED

OPENING = {"LPAR": ")", "LSQB": "]", "LBRACE": "}"}
CLOSING = {"RPAR", "RSQB", "RBRACE"}
LITERALS = {"NUMBER", "DURATION", "TEXT", "TRUE", "FALSE", "NULL", "PATTERN_SET"}
VALUE_ENDS = {"NAME", "COLUMN", *LITERALS, *CLOSING}
VALUE_STARTS = {"NAME", "COLUMN", "TILDE", *LITERALS, *OPENING}
_CLAUSES = {"WITH", "USING", "WITHIN", "WHERE"}
_DECLARING = {"PARAM", "PATTERNS", "DATASET"}
_NOTHING = Token("_END", "")


def in_context(raw: Iterable[Token]) -> list[Token]:
    """The tokens that the parser sees."""
    tokens = list(raw)
    kept: list[Token] = []
    statement: list[Token] = []
    depth = 0
    for index, token in enumerate(tokens):
        before = statement[-1] if statement else _NOTHING
        after = tokens[index + 1] if index + 1 < len(tokens) else _NOTHING
        if token == "\n" and (depth > 0 or before.type == "COMMA" or _clause_follows(tokens, index)):
            continue
        if token.type == "MINUS" and before.type not in VALUE_ENDS:
            token.type = "SIGN"
        elif token.isidentifier() and _is_name(token, statement, after, depth):
            token.type = "NAME"
        depth += (token.type in OPENING) - (token.type in CLOSING)
        kept.append(token)
        statement.append(token)
        if token.type == "_END":
            statement = []
    return kept


def _clause_follows(tokens: list[Token], index: int) -> bool:
    # Of several line ends in a row, only the last can end a statement.
    return index + 1 < len(tokens) and (tokens[index + 1] == "\n" or tokens[index + 1].type in _CLAUSES)


def _is_name(token: Token, statement: list[Token], after: Token, depth: int) -> bool:
    if statement and (statement[-1].type in ("DOT", "USING") or after.type == "EQUAL"):
        return True
    if token.type in _DECLARING:
        return bool(statement) or not after.isidentifier() or after.type in ("WHERE", "AND", "OR", "IN")
    if token.type == "TO":
        return depth > 0 or len(statement) < 2 or statement[0].type != "SAVE" or statement[-1].type == "TO"
    if token.type == "WEIGHT":
        recent = [each.type for each in statement[-3:] if each.type != "SIGN"]
        return recent[-2:-1] != ["THEN"]
    return token not in RESERVED
