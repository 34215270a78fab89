"""A trained model: finding it, and building its network."""

import hashlib
from dataclasses import dataclass, field, replace
from pathlib import Path

from splicezoo.errors import SpliceZooError, did_you_mean
from splicezoo.files import PathLike
from splicezoo.genome.genetic_code import GeneticCode
from splicezoo.progress import SILENT, Progress
from splicezoo.zoo.bundled import DEFAULT_MODEL
from splicezoo.zoo.card import Card
from splicezoo.zoo.engine import Hardware
from splicezoo.zoo.family import KerasModel
from splicezoo.zoo.modelfile import check_weights, read_card, read_weights
from splicezoo.zoo.network import build_network, keras_scorer, network_outline
from splicezoo.zoo.offers import OutsideModel
from splicezoo.zoo.outside import model_file
from splicezoo.zoo.probe import passes_probe
from splicezoo.zoo.registry import discover
from splicezoo.zoo.runtime import Runtime, new_runtime
from splicezoo.zoo.scoring import Design


@dataclass(frozen=True)
class Model:
    name: str
    path: Path
    card: Card = field(repr=False)
    design: Design = field(repr=False)
    variant_network: Path | None = None
    """The file of a second network for variants, which only a model that is opened by name can have."""
    _runtimes: dict[tuple[str, bool], Runtime] = field(default_factory=dict, repr=False, compare=False)

    def with_genetic_code(self, number: int | None) -> Model:
        """The same model, reading another code than the one it was fitted under. None changes nothing."""
        if number is None:
            return self
        return replace(self, design=replace(self.design, genetic_code=GeneticCode.numbered(number).number))

    def network(self) -> KerasModel:
        """Build the network and give it its weights. `start_keras` comes first."""
        if outline := network_outline(self.design):
            check_weights(self.path, outline)
        network = build_network(self.design)
        read_weights(self.path, network)
        if not passes_probe(keras_scorer(self.design, network), self.card):
            raise SpliceZooError(
                f"{self.path}: the model no longer gives the scores that it gave when saved; "
                f"the file is damaged, or the {self.card.family} family has changed"
            )
        return network

    def runtime(self, hardware: Hardware, precise: bool = False, progress: Progress = SILENT) -> Runtime:
        """What runs the network. It is made once, and `progress` is told if it is not the quickest.

        A bundled model runs in int8 unless it must be `precise`, as for the small differences that variants make.
        """
        if (key := (hardware.device, precise)) not in self._runtimes:
            self._runtimes[key] = new_runtime(self, hardware, precise, progress)
        scorer, description = self._runtimes[key]
        return Runtime(replace(scorer, design=self.design), description)

    def lite_name(self, int8: bool = False) -> str:
        with self.path.open("rb") as file:
            return f"{hashlib.file_digest(file, 'sha256').hexdigest()[:24]}{'.int8' * int8}.tflite"


def load_model(model: Model | PathLike = DEFAULT_MODEL) -> Model:
    """By the name of a bundled or a plugin's model, or from a file. This does not load TensorFlow."""
    if isinstance(model, Model):
        return model
    named = discover().models
    if isinstance(model, str) and model in named:
        if isinstance(offer := named[model], OutsideModel):
            return replace(open_model_file(model_file(offer)), name=model)
        return replace(open_model_file(offer.path), name=model, variant_network=offer.variant_network)
    if not Path(model).exists():
        raise SpliceZooError(f"{model}: no such model file or name{did_you_mean(str(model), named)}")
    return open_model_file(model)


def open_model_file(name: PathLike) -> Model:
    path = Path(name).absolute()
    card = read_card(path)
    if not (family := discover().families.get(card.family)):
        missing = f"{name}: needs the package {card.package}, for its family {card.family!r}"
        raise SpliceZooError("; ".join([missing, *discover().failures]))
    family = next((older for older in family.older if older.revision == card.revision), family)
    if card.revision != family.revision:
        raise SpliceZooError(
            f"{path}: saved by revision {card.revision} of {family.name}, but {family.revision} is installed"
        )
    design = Design(family, family.configure(card.options), card.trained_window, card.genetic_code)
    design = replace(design, trained_flanks=card.trained_flanks)
    if card.calibration.odds.keys() != set(design.geometry.heads):
        raise SpliceZooError(f"{path}: its calibration is for other heads than those of {family.name}")
    return Model(str(name), path, card, design)
