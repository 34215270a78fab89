"""Rounds of calling genes and training on them, for as long as the signals say that it helps."""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from splicezoo.datasets.blocks import total_bases
from splicezoo.decoder.lengths import IntronLengths
from splicezoo.errors import SpliceZooError
from splicezoo.files import PathLike
from splicezoo.progress import SILENT, Progress
from splicezoo.scan.hinted import trusted_junctions
from splicezoo.scan.scanner import Scanner
from splicezoo.scan.sweep import scanning
from splicezoo.training.adaptation.blend import mixed
from splicezoo.training.adaptation.calls import Calls
from splicezoo.training.adaptation.sample import Sample, Sampler
from splicezoo.training.adaptation.signals import Signals, read_signals
from splicezoo.training.checkpoint import Checkpoint
from splicezoo.training.fit import Trainer
from splicezoo.training.plan import Plan, tuning_design
from splicezoo.training.source import ancestry, is_among
from splicezoo.training.stretches import StretchPool, stretch_schedule
from splicezoo.training.trained import Trained
from splicezoo.zoo.calibration import Calibration
from splicezoo.zoo.engine import Hardware, start_keras
from splicezoo.zoo.model import Model
from splicezoo.zoo.modelfile import copy_model

MAX_ROUNDS = 6
MIN_INTRONS = 200
LABELS = "model-labelled"
_PATIENCE = 2
_STEPS, _RATE = 120, 1 / 3
_SETTLED = 0.965
"""A round that agrees this well with the one before has left little to learn."""
_KEPT_CHANGE = 0.75
"""A model also learns its own mistakes. Keeping only this share of the change in its weights gets more genes right."""
_FEW_INTRONS_A_GENE = 0.4
_GENE_SLOPE, _GENE_SHIFT = 0.7, -0.5
"""A model grows too sure of the genes that it was trained on, so their log odds are scaled and lowered."""


@dataclass(frozen=True)
class Adapted:
    start: Model
    trained: Trained | None
    """None if the starting model is kept."""
    record: dict[str, Any]

    def save(self, path: PathLike) -> None:
        if self.trained:
            replace(self.trained, training=self.trained.training | {"adaptation": self.record}).save(path)
        else:
            card = replace(self.start.card, genetic_code=self.start.design.genetic_code)
            copy_model(self.start.path, path, replace(card, training=card.training | {"adaptation": self.record}))


def check_adaptable(model: Model) -> None:
    if not (model.design.dense and model.design.dense.track_step):
        raise SpliceZooError(f"{model.name}: adapting needs a model with gene-structure tracks, such as general")


class _Round(NamedTuple):
    record: dict[str, Any]
    intron_lengths: dict[str, Any]


class Adaptation:
    def __init__(self, sampler: Sampler, start: Model, seed: int = 0, progress: Progress = SILENT) -> None:
        self._sampler, self._start, self._seed, self._progress = sampler, start, seed, progress
        # The junctions judge the calls on the held-out sample, so they must not guide them.
        self._held_out = sampler.held_out._replace(hints=sampler.held_out.hints[:0])
        self._signals: list[Signals] = []

    def digest(self) -> list[object]:
        """All that a run depends on."""
        return [Plan(self._start.design, self._start, self._seed).digest(), self._sampler.digest()]

    def run(self, hardware: Hardware, checkpoint: Checkpoint) -> Adapted:
        start = self._start
        if not self._sampler.junctions and is_among(self._sampler.genome, ancestry(start)):
            return self._adapted(None, 0, "it was trained on this genome's annotation")
        # A model that fits already needs no TensorFlow.
        scorer = start.runtime(hardware, progress=self._progress).scorer
        with scanning(scorer, start, hardware.threads, self._progress) as scanner:
            first = self._call(scanner, self._held_out, start.card.calibration)
        if self._read(first, first, start.card.calibration).fits_already:
            return self._adapted(None, 0, "it already fits this genome")
        start_keras(hardware)
        design = tuning_design(start).with_training(
            epochs=1, learning_rate=start.design.family.training.learning_rate * _RATE
        )
        trainer = Trainer(design, self._seed, start.network())
        with ThreadPoolExecutor(hardware.threads) as pool, threadpool_limits(1):
            scanner = Scanner(trainer.scorer, start.card.motifs, pool, self._progress)
            return self._rounds(trainer, scanner, first, checkpoint)

    def _rounds(self, trainer: Trainer, scanner: Scanner, checked: Calls, checkpoint: Checkpoint) -> Adapted:
        start, held_out = self._start, self._held_out
        rounds: list[_Round] = []
        original = trainer.network.get_weights()
        kept, weights, reason = 0, [], "its calls did not gain from training on them"
        if stored := checkpoint.load():
            weights, kept = trainer.restore(stored[1]), stored[0]["kept"]
            rounds = [_Round(*fields) for fields in stored[0]["rounds"]]
            self._signals = [Signals(*fields) for fields in stored[0]["signals"]]
            self._progress.note(f"Resuming after round {len(rounds)}")
        calibration = self._calibration(rounds[-1]) if rounds else start.card.calibration
        checked = self._call(scanner, held_out, calibration) if rounds else checked
        while (number := len(self._signals)) <= min(MAX_ROUNDS, kept + _PATIENCE) and not self._has_settled(kept):
            sample = self._sampler.training(number, len(checked.positives))
            calls = self._call(scanner, sample, self._generous(calibration))
            if len(calls.positives) < MIN_INTRONS or not len(checked.positives):
                reason = f"it calls {len(calls.positives)} sure introns, and training needs {MIN_INTRONS}"
                break
            training, validation = (StretchPool(some.labelled()) for some in (calls, checked))
            schedule = stretch_schedule(trainer.design, [training], [validation], [1], steps=_STEPS)
            # The held-out labels are the last weights' own calls, so the loss on them would favour those.
            fit = trainer.fit(schedule, self._seed + number, self._progress, keep_last=True)
            record = Plan(trainer.design, start, self._seed).record([self._describe(sample, calls)], fit)
            rounds.append(_Round(record, asdict(IntronLengths.learn(np.diff(calls.positives)[:, 0]))))
            calibration = self._calibration(rounds[-1])
            before, checked = checked, self._call(scanner, held_out, calibration)
            if self._read(checked, before, calibration).beats(self._signals[kept], self._signals[0]):
                kept, weights = number, trainer.network.get_weights()
            checkpoint.save({"rounds": rounds, "signals": self._signals, "kept": kept}, trainer.state() + weights)
        if not kept:
            return self._adapted(None, 0, reason)
        share = 1.0 if self._sampler.junctions else _KEPT_CHANGE
        trainer.network.set_weights(mixed(original, weights, share))
        best = Trained(trainer, start.card.motifs, self._calibration(rounds[kept - 1]), rounds[kept - 1].record, {})
        return self._adapted(best, kept, f"trained on its own calls for {kept} rounds")

    def _has_settled(self, kept: int) -> bool:
        return 0 < kept == len(self._signals) - 1 and self._signals[-1].agreement >= _SETTLED

    def _calibration(self, after: _Round) -> Calibration:
        method = f"inherited from {self._start.path.name}, with {LABELS} intron lengths and lower gene scores"
        parent, lengths = self._start.card.calibration, IntronLengths(**after.intron_lengths)
        genes = {name: _GENE_SLOPE * weight for name, weight in parent.gene_model.items()}
        genes["intercept"] += _GENE_SHIFT
        return replace(parent, method=method, intron_lengths=lengths, gene_model=genes)

    def _call(self, scanner: Scanner, sample: Sample, calibration: Calibration) -> Calls:
        self._progress.start("Calling genes", len(sample.layout.bases))
        return Calls(scanner.scan(sample.layout), sample, calibration, self._start.design.code)

    def _read(self, calls: Calls, before: Calls, calibration: Calibration) -> Signals:
        signals = read_signals(calls, before, calibration, trusted_junctions(self._sampler.held_out.hints))
        self._progress.note(f"Round {len(self._signals)}: {signals}")
        self._signals.append(signals)
        return signals

    def _generous(self, calibration: Calibration) -> Calibration:
        """A network misses many introns of a strange species. Where genes have several, the decoder takes more."""
        richness = self._signals[-1].introns / max(self._signals[-1].genes, 1) / _FEW_INTRONS_A_GENE
        bias = calibration.gene_decoder.weights["coding_intron"] + min(math.log(max(richness, 1)), 1)
        return replace(calibration, gene_decoder=calibration.gene_decoder.with_weights(coding_intron=bias))

    def _describe(self, sample: Sample, calls: Calls) -> dict[str, Any]:
        """Of the last round that is kept."""
        held_out = self._sampler.held_out.blocks
        return {
            "name": self._sampler.name,
            "labels": LABELS,
            "bases": total_bases(sample.blocks),
            "introns": len(calls.positives),
            "validation_bases": total_bases(held_out),
            "validation": [list(block) for block in held_out],
            "excluded": [[name, *row] for name, rows in self._sampler.excluded.items() for row in rows.tolist()],
        }

    def _adapted(self, trained: Trained | None, kept: int, outcome: str) -> Adapted:
        record = {
            "genome": self._sampler.name,
            "labels": LABELS,
            "given_junctions": self._sampler.junctions,
            "kept_round": kept,
            "outcome": outcome if trained else f"kept {self._start.path.name}, as {outcome}",
            "signals": [signals._asdict() for signals in self._signals],
        }
        return Adapted(self._start, trained, record)
