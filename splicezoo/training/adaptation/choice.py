"""Choosing the genetic code and the model to start from, by signals that need no annotation."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from splicezoo.genome.genetic_code import CILIATE_CODE, STANDARD_CODE
from splicezoo.metrics import agreement
from splicezoo.progress import Progress
from splicezoo.scan.evidence import logit_floors
from splicezoo.scan.sweep import scanning
from splicezoo.tasks.genes import gene_features
from splicezoo.training.adaptation.blend import blend
from splicezoo.training.adaptation.calls import Calls
from splicezoo.training.adaptation.sample import Sample, Sampler
from splicezoo.training.source import ancestry, is_among
from splicezoo.zoo.engine import Hardware
from splicezoo.zoo.model import Model, load_model

_MARGIN, _CODE_MARGIN = 1.05, 2.0
_MIN_GENES, _MIN_INTRONS = 20, 100
_MAX_DISAGREEMENT, _LEAD = 0.2, 0.75


class Trial(NamedTuple):
    model: Model
    sure_frames: float
    """The open frames of its genes, each weighed by the gene's score."""
    genes: int
    introns: set[tuple[int, ...]]

    def disagreement(self, other: Trial) -> float:
        return 1 - agreement(len(self.introns & other.introns), len(self.introns), len(other.introns))["f1"]


class Trials:
    """Models call genes on one sample of the genome, each at most once."""

    def __init__(self, sampler: Sampler, hardware: Hardware, progress: Progress) -> None:
        self._sampler, self._genome = sampler, sampler.genome
        self._hardware, self._progress = hardware, progress
        self._done: dict[tuple[str, int], Trial] = {}

    @cached_property
    def _sample(self) -> Sample:
        return self._sampler.overview()

    def genetic_code(self, model: Model) -> int:
        """The model's own, unless this is a ciliate. Under the standard code, a ciliate seems to have few genes."""
        if model.design.genetic_code != STANDARD_CODE:
            return model.design.genetic_code
        judge = load_model()  # only the default has learned both codes well
        standard, ciliate = self._run([judge, judge.with_genetic_code(CILIATE_CODE)], "Trying genetic codes")
        if ciliate.genes < _MIN_GENES or ciliate.sure_frames <= _CODE_MARGIN * standard.sure_frames:
            return STANDARD_CODE
        self._progress.note(
            f"Using the ciliates' genetic code, {CILIATE_CODE}, under which a sample has {ciliate.genes:,} long genes "
            f"and not {standard.genes:,}. If that is wrong, give --genetic-code."
        )
        return CILIATE_CODE

    def best_model(self, models: Sequence[Model], folder: Path) -> Model:
        """The first is the default. A blend of it and a relative's model is written into `folder`."""
        if own := next((model for model in models[1:] if is_among(self._genome, model.card.training["data"])), None):
            return own
        default, *others = self._run(models, "Trying models")
        # A model of one species can be far worse on the next, so it has to be clearly better. One that misses
        # introns is sure of the long exons that it takes for genes.
        better = [
            one
            for one in others
            if len(one.introns) >= len(default.introns) and one.sure_frames > _MARGIN * default.sure_frames
        ]
        if better:
            return max(better, key=lambda one: one.sure_frames).model
        if (relative := _relative(default, others)) and not is_among(self._genome, ancestry(default.model)):
            return blend(default.model, relative, folder, self._hardware)
        return default.model

    def _run(self, models: Sequence[Model], stage: str) -> list[Trial]:
        keyed = {(model.name, model.design.genetic_code): model for model in models}
        new = {key: model for key, model in keyed.items() if key not in self._done}
        self._progress.start(stage, len(new) * len(self._sample.layout.bases))
        self._done |= {key: self._trial(model) for key, model in new.items()}
        return [self._done[key] for key in keyed]

    def _trial(self, model: Model) -> Trial:
        calibration, scorer = model.card.calibration, model.runtime(self._hardware, progress=self._progress).scorer
        with scanning(scorer, model, self._hardware.threads, self._progress) as scanner:
            scan = scanner.scan(self._sample.layout, logit_floors(calibration))
        calls = Calls(scan, self._sample, calibration, model.design.code)
        scores = calibration.gene_probabilities(gene_features(calls.long_genes))
        introns = set(map(tuple, calls.introns.tolist()))
        return Trial(model, float(scores @ calls.open_frames()), len(calls.long_genes), introns)


def _relative(default: Trial, others: list[Trial]) -> Model | None:
    """A relative's model finds nearly the same introns as the default, and clearly more so than any other does.

    Only a model that was tuned straight from the default can be blended with it.
    """
    nearest, *rest = sorted(others, key=default.disagreement)
    limit = min([_MAX_DISAGREEMENT, *(_LEAD * default.disagreement(one) for one in rest)])
    if len(default.introns) < _MIN_INTRONS or default.disagreement(nearest) > limit:
        return None
    # After longer training, the two networks' weights no longer mean the same.
    return nearest.model if nearest.model.card.training["started_from"] == default.model.path.name else None
