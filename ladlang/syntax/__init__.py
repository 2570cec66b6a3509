"""From text to a syntax tree."""

from ladlang.syntax.parser import parse

__all__ = ["parse"]
