"""The hook that plugins implement."""

from collections.abc import Iterable

import pluggy

from splicezoo.zoo.family import Family

PROJECT = "splicezoo"
hookimpl = pluggy.HookimplMarker(PROJECT)
hookspec = pluggy.HookspecMarker(PROJECT)


@hookspec
def splicezoo_families() -> Iterable[Family]:  # type: ignore[empty-body]
    """Return the families that this plugin adds."""
