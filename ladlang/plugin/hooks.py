"""The hooks that a plugin implements. They only register things."""

from collections.abc import Iterable

import pluggy

from ladlang.plugin.declarations import Algorithm, Format, Query

hookspec = pluggy.HookspecMarker("ladlang")
hookimpl = pluggy.HookimplMarker("ladlang")


@hookspec
def ladlang_queries() -> Iterable[Query]:
    """The plugin's new queries."""
    return ()


@hookspec
def ladlang_algorithms() -> Iterable[Algorithm]:
    """The plugin's algorithms, for its own queries or anyone else's."""
    return ()


@hookspec
def ladlang_formats() -> Iterable[Format]:
    """The plugin's file formats, for `load` and `save`."""
    return ()
