"""The statements of a shell that worked, as a program that runs from wherever it is saved."""

import os
from pathlib import Path

from ladlang.runtime.files import whole_file
from ladlang.syntax import tree
from ladlang.values import LadError
from ladlang.values.text import quote


class Transcript:
    def __init__(self) -> None:
        self._statements: list[tuple[tree.Statement, Path]] = []
        self._written: set[Path] = set()

    def add(self, statement: tree.Statement, directory: Path) -> None:
        self._statements.append((statement, directory))

    def write(self, path: Path) -> Path:
        path = path if path.suffix else path.with_name(f"{path.name}.lad")
        if path.exists() and path.resolve() not in self._written:
            raise LadError(f"`{path}` exists already", "pick another name, or remove that file first")
        with whole_file(path) as stream:
            stream.writelines(f"{_moved(*each, path.parent)}\n".encode() for each in self._statements)
        self._written.add(path.resolve())
        return path


def _moved(statement: tree.Statement, old: Path, new: Path) -> str:
    """The statement's text, with its literal paths made relative to the new folder."""
    loaded = [
        each.arguments[0] for each in statement.walk() if isinstance(each, tree.Call) and each.query.text == "load"
    ]
    paths = [*loaded, statement.path] if isinstance(statement, tree.Save) else loaded
    text, start = statement.span.text, statement.span.start
    for node in sorted(paths, key=lambda each: -each.span.start):
        if isinstance(node, tree.Literal) and node.value[:1] not in ("-", "~") and not Path(node.value).is_absolute():
            moved = quote(Path(os.path.relpath(old / node.value, new)).as_posix())
            text = text[: node.span.start - start] + moved + text[node.span.end - start :]
    return text
