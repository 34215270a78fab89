"""The rows of a leaderboard: each family, with each combination of the settings that are swept."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from splicezoo.errors import SpliceZooError, did_you_mean
from splicezoo.zoo.family import Choice, Family, Option, Training
from splicezoo.zoo.registry import discover
from splicezoo.zoo.scoring import Design

MAX_CONFIGURATIONS = 10_000
TRAINING_OPTIONS: dict[str, Option | Choice] = {
    "learning_rate": Option(0.003, 1e-9, 1e9),
    "optimizer": Choice(("adam", "muon", "rmsprop", "sgd")),
    "batch_size": Option(64, 1, 8192),
    "weight_decay": Option(0.0, 0.0, 10.0),
    "mutation": Option(0.0, 0.0, 1.0),
    "crossover": Option(0.0, 0.0, 1.0),
    "rotation": Option(0.0, 0.0, 1.0),
}
"""The fields of `Training` that can be swept, for any family."""


@dataclass(frozen=True)
class Configuration:
    """It names its family, so that it can be stored, and sent to a worker even if the plugin cannot be pickled."""

    family: str
    revision: int
    options: dict[str, Any]
    training: Training
    swept: dict[str, Any]

    @property
    def label(self) -> str:
        depth = f"-{self.options['depth']}" if "depth" in self.options else ""
        return " ".join(
            [self.family + depth, *(f"{key}={value}" for key, value in self.swept.items() if key != "depth")]
        )

    def design(self, trained_window: int | None = None) -> Design:
        return Design(replace(discover().family(self.family), training=self.training), self.options, trained_window)


def configurations(
    families: Iterable[Family], sweeps: Mapping[str, Sequence[Any]], paper: bool = False, epochs: int | None = None
) -> list[Configuration]:
    """A sweep applies to the families that have its option. Without one, an option takes its own sweep values."""
    families = list(families)
    known = {key for family in families for key in family.options} | TRAINING_OPTIONS.keys()
    if unknown := sweeps.keys() - known - {"depth"}:
        key = min(unknown)
        raise SpliceZooError(f"none of these families has a setting {key!r}{did_you_mean(key, sorted(known))}")
    found: list[Configuration] = []
    for family in families:
        own = {key: o.sweep for key, o in family.options.items() if isinstance(o, Option) and o.sweep}
        wanted = {key: sweeps[key] for key in sweeps if key in family.options or key in TRAINING_OPTIONS}
        axes = {key: dict.fromkeys(values) for key, values in (own | wanted).items()}
        training = family.paper.training if paper else family.training
        for values in product(*axes.values()):
            if len(found) == MAX_CONFIGURATIONS:
                raise SpliceZooError(f"a run has at most {MAX_CONFIGURATIONS:,} configurations")
            swept = dict(zip(axes, values, strict=True))
            options = family.configure({key: value for key, value in swept.items() if key in family.options})
            changes = {key: _checked(key, value) for key, value in swept.items() if key not in family.options}
            settings = replace(training, epochs=epochs or training.epochs, **changes)
            found.append(Configuration(family.name, family.revision, options, settings, swept))
    return found


def _checked(key: str, value: Any) -> Any:
    if not TRAINING_OPTIONS[key].allows(value):
        raise SpliceZooError(f"{key} must be {TRAINING_OPTIONS[key]}, not {value!r}")
    return value
