"""Finding the installed families, datasets and models."""

from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import entry_points
from typing import Any

import pluggy

from splicezoo.errors import SpliceZooError, did_you_mean, one_line
from splicezoo.zoo import hooks
from splicezoo.zoo.bundled import bundled_models
from splicezoo.zoo.family import Family
from splicezoo.zoo.offers import NamedDataset, OutsideModel, PretrainedModel

OWN_DATASETS = ("example", "hs3d")


@dataclass
class Registry:
    families: dict[str, Family] = field(default_factory=dict)
    datasets: dict[str, NamedDataset] = field(default_factory=dict)
    models: dict[str, PretrainedModel | OutsideModel] = field(default_factory=dict)
    packages: dict[str, str] = field(default_factory=dict)
    """The distribution that each family came from."""
    modules: dict[str, str] = field(default_factory=dict)
    """The plugin that each family came from."""
    failures: list[str] = field(default_factory=list)

    def family(self, name: str) -> Family:
        if name not in self.families:
            raise SpliceZooError(
                "; ".join([f"no family named {name!r}{did_you_mean(name, self.families)}", *self.failures])
            )
        return self.families[name]

    def add(self, plugin: object, package: str) -> None:
        """Of two things with one name, the first stays."""
        # A manager for each plugin, because a shared hook call would stop at the first that raises.
        manager = pluggy.PluginManager(hooks.PROJECT)
        manager.add_hookspecs(hooks)
        manager.register(plugin)
        manager.check_pending()
        tables: list[tuple[Any, tuple[type, ...], dict[str, Any]]] = [
            (manager.hook.splicezoo_families, (Family,), self.families),
            (manager.hook.splicezoo_datasets, (NamedDataset,), self.datasets),
            (manager.hook.splicezoo_models, (PretrainedModel, OutsideModel), self.models),
        ]
        offers = [(offer, kinds, table) for hook, kinds, table in tables for some in hook() for offer in some]
        if not offers:
            raise ValueError("it offers nothing; does its function have @hookimpl?")
        if wrong := [(offer, kinds[0]) for offer, kinds, _ in offers if not isinstance(offer, kinds)]:
            raise TypeError(f"its hook returned {type(wrong[0][0]).__name__}, not {wrong[0][1].__name__}")
        for offer, (kind, *_), table in offers:
            if offer.name in table or (kind is NamedDataset and offer.name in OWN_DATASETS):
                owner = f" by {self.packages[offer.name]}" if kind is Family else ""
                self.failures.append(
                    f"{package}: its {type(offer).__name__} {offer.name!r} is skipped, as the name is taken{owner}"
                )
                continue
            table[offer.name] = offer
            if kind is Family:
                self.packages[offer.name], self.modules[offer.name] = package, getattr(plugin, "__name__", "")


@cache
def discover() -> Registry:
    """Load every plugin. One that fails is recorded by name, and the others go on."""
    registry = Registry(models={**bundled_models()})
    found = [(point.dist.name if point.dist else "", point) for point in entry_points(group=hooks.PROJECT)]
    # Ours go first, so that installing a package cannot change what a bundled model's family means.
    for package, point in sorted(found, key=lambda pair: (pair[0] != hooks.PROJECT, pair[0], pair[1].name)):
        try:
            registry.add(point.load(), package)
        except (Exception, SystemExit) as error:
            unknown = (
                isinstance(error, pluggy.PluginValidationError) or getattr(error, "name", "") == "splicezoo.plugin"
            )
            hint = "; it may be for a newer splicezoo" if unknown else ""
            registry.failures.append(f"plugin {point.name} ({package}) failed: {one_line(error)}{hint}")
    return registry
