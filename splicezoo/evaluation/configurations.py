"""The rows of a leaderboard: each family, at each depth if it has one."""

from collections.abc import Iterable, Sequence

from splicezoo.zoo.family import Family
from splicezoo.zoo.scoring import Design


def configurations(families: Iterable[Family], depths: Sequence[int] | None) -> list[Design]:
    designs = []
    for family in families:
        if depth := family.options.get("depth"):
            chosen: Sequence[float] = depths or depth.sweep or [depth.default]
            designs += [Design(family, family.configure({"depth": value})) for value in chosen]
        else:
            designs.append(Design(family, family.configure()))
    return designs


def label(design: Design) -> str:
    depth = design.options.get("depth")
    return design.family.name + (f"-{depth}" if depth else "")
