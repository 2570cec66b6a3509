"""`plot`, and pictures as files. The drawings themselves come from the plugins that know the values."""

from typing import Any, BinaryIO

from ladlang.plugin import Algorithm, Argument, Format, LadError, Option, Query, hookimpl
from ladlang.plugin.declarations import call
from ladlang.plugin.drawings import Drawing
from ladlang.plugin.extensions import Extensions
from ladlang.plugin.types import ANY, PICTURE, TEXT, type_of
from ladlang.values import Result
from ladlang.values.pictures import Picture

PLOT = Query(
    "plot",
    "A picture of a result or a value",
    [Argument("value", ANY)],
    [Option("kind", TEXT, None, "which drawing, where several fit; `lad plugins` lists them")],
    returns=PICTURE,
    details="Save it as .svg or .png, or see it in the shell, a notebook or a report.",
    example='save (plot (cover { 000, 001, 011, 111 })) to "cover.svg"',
)


def plot(extensions: Extensions, value: Any, kind: str | None, **inputs: Any) -> Any:
    drawings = [extensions.find(Drawing, kind)] if kind else list(extensions.of(Drawing).values())
    for subject in (value, value.value) if isinstance(value, Result) else (value,):
        for drawing in drawings:
            if drawing.accepts(subject):
                return call(drawing.draw, {**inputs, "extensions": extensions, "value": subject})
    what = f"a result of `{value.query}`" if isinstance(value, Result) else type_of(value).name
    raise LadError(
        f"there is no picture of {what}",
        "there are pictures of " + "; ".join(each.summary for each in drawings),
    )


def _format(name: str, summary: str) -> Format:
    def write(value: Picture, stream: BinaryIO) -> None:
        stream.write(value.render(name))

    return Format(name, [f".{name}"], summary, saves=PICTURE, write=write)


@hookimpl
def ladlang_queries() -> list[Query]:
    return [PLOT]


@hookimpl
def ladlang_algorithms() -> list[Algorithm]:
    return [Algorithm("direct", "plot", plot, rank=1)]


@hookimpl
def ladlang_formats() -> list[Format]:
    return [_format("svg", "a picture that scales"), _format("png", "a picture in pixels")]
