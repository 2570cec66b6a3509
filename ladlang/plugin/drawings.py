"""How a plugin supplies pictures for `plot`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ladlang.plugin.declarations import Function
from ladlang.plugin.extensions import Extension


@dataclass(frozen=True)
class Drawing(Extension):
    """`plot` takes the first that `accepts` its value. `draw` gets `value`, and gives a `Picture`."""

    accepts: Callable[[Any], bool]
    draw: Function
