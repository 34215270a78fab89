"""Everything that a model file says about its network, apart from the weights."""

import json
import math
from dataclasses import asdict, dataclass
from typing import Any, Self

from splicezoo.errors import SpliceZooError
from splicezoo.genome.candidates import MOTIFS
from splicezoo.zoo.calibration import Calibration

FORMAT_VERSION = 1
MAX_WINDOW = 20_000


@dataclass(frozen=True)
class Card:
    family: str
    revision: int
    package: str
    options: dict[str, Any]
    trained_window: int | None
    motifs: list[str]
    calibration: Calibration
    training: dict[str, Any]
    """The data, its split and the settings."""
    metrics: dict[str, dict[str, float]]
    """For each set of held-out data."""
    versions: dict[str, str]
    probe: str
    probe_output: list[float]

    def to_json(self) -> str:
        return json.dumps({"format_version": FORMAT_VERSION, **asdict(self)}, allow_nan=False)

    @classmethod
    def from_json(cls, text: str) -> Self:
        """Raises one of ValueError, TypeError, KeyError and AttributeError if the text is no card."""
        fields = json.loads(text, parse_float=_finite, parse_constant=_finite)
        version = fields.pop("format_version")
        if version > FORMAT_VERSION:
            raise SpliceZooError(f"it has format version {version}, which needs a newer splicezoo")
        card = cls(**fields | {"calibration": Calibration.from_fields(fields["calibration"])})
        if not set(card.motifs) <= set(MOTIFS):
            raise ValueError(f"unknown motifs {card.motifs}")
        if card.trained_window not in (None, *range(4, MAX_WINDOW + 1)) or len(card.probe) > MAX_WINDOW:
            raise ValueError("its window or probe is out of bounds")
        return card


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text} is not a finite number")
    return number
