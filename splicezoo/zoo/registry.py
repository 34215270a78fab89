"""Finding the installed families."""

from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import entry_points

import pluggy

from splicezoo.errors import SpliceZooError, one_line
from splicezoo.zoo import hooks
from splicezoo.zoo.family import Family


@dataclass
class Registry:
    families: dict[str, Family] = field(default_factory=dict)
    packages: dict[str, str] = field(default_factory=dict)
    """The distribution that each family came from."""
    failures: list[str] = field(default_factory=list)

    def family(self, name: str) -> Family:
        if name not in self.families:
            known = f"installed: {', '.join(self.families)}"
            raise SpliceZooError("; ".join([f"no family named {name!r}", known, *self.failures]))
        return self.families[name]

    def add(self, plugin: object, package: str) -> None:
        # A manager for each plugin, because a shared hook call would stop at the first that raises.
        manager = pluggy.PluginManager(hooks.PROJECT)
        manager.add_hookspecs(hooks)
        manager.register(plugin)
        manager.check_pending()
        for families in manager.hook.splicezoo_families():
            for family in families:
                if not isinstance(family, Family):
                    raise TypeError(f"its hook returned {type(family).__name__}, not Family")
                if family.name in self.families:
                    raise ValueError(f"the name {family.name!r} is taken by {self.packages[family.name]}")
                self.families[family.name] = family
                self.packages[family.name] = package


@cache
def discover() -> Registry:
    """Load every plugin. One that fails is recorded by name, and the others go on."""
    registry = Registry()
    found = [(point.dist.name if point.dist else "", point) for point in entry_points(group=hooks.PROJECT)]
    # Ours go first, so that installing a package cannot change what a bundled model's family means.
    for package, point in sorted(found, key=lambda pair: (pair[0] != hooks.PROJECT, pair[0], pair[1].name)):
        try:
            registry.add(point.load(), package)
        except (Exception, SystemExit) as error:
            registry.failures.append(f"plugin {point.name} ({package}) failed: {one_line(error)}")
    return registry
