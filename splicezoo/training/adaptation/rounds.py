"""Rounds of calling genes and training on them, for as long as the signals say that it helps."""

import math
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from splicezoo.datasets.blocks import total_bases
from splicezoo.decoder.lengths import IntronLengths
from splicezoo.errors import SpliceZooError
from splicezoo.files import PathLike
from splicezoo.genome.genome import Genome
from splicezoo.genome.introns import Intron
from splicezoo.genome.regions import Regions
from splicezoo.progress import SILENT, Progress
from splicezoo.scan.scanner import Scanner
from splicezoo.training.adaptation.calls import Calls
from splicezoo.training.adaptation.sample import Sample, Sampler
from splicezoo.training.adaptation.signals import Signals, read_signals
from splicezoo.training.checkpoint import Checkpoint
from splicezoo.training.fit import Trainer
from splicezoo.training.plan import Plan
from splicezoo.training.stretches import StretchPool, stretch_schedule
from splicezoo.training.trained import Trained
from splicezoo.zoo.calibration import Calibration
from splicezoo.zoo.engine import Hardware, start_keras
from splicezoo.zoo.model import Model
from splicezoo.zoo.modelfile import copy_model

MAX_ROUNDS = 8
MIN_INTRONS = 200
LABELS = "model-labelled"
_PATIENCE = 2
_EPOCHS, _RATE = 2, 1 / 3
_FEW_INTRONS_A_GENE = 0.4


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


class _Round(NamedTuple):
    record: dict[str, Any]
    intron_lengths: dict[str, Any]


class Adaptation:
    def __init__(
        self,
        genome: Genome,
        start: Model,
        excluded: Regions,
        junctions: list[Intron],
        seed: int = 0,
        progress: Progress = SILENT,
    ) -> None:
        if not (start.design.dense and start.design.dense.track_step):
            raise SpliceZooError(f"{start.name}: adapting needs a model with gene-structure tracks, such as general")
        usable = [one for one in junctions if one.scanned_by(start.card.motifs) and one.canonical]
        self._sampler = Sampler(genome, excluded, usable, seed)
        self._name, self._excluded, self._trusted = Path(genome.path).name, excluded, usable
        self._start, self._seed, self._progress = start, seed, progress
        self._signals: list[Signals] = []

    def digest(self) -> list[object]:
        """All that a run depends on. The held-out sample stands for the genome."""
        plan, held_out = Plan(self._start.design, self._start, self._seed), self._sampler.held_out
        return [plan.digest(), held_out.blocks, zlib.crc32(held_out.layout.bases.data), self._excluded, self._trusted]

    def run(self, hardware: Hardware, checkpoint: Checkpoint) -> Adapted:
        start_keras(hardware)
        start = self._start
        design = start.design.with_training(
            epochs=_EPOCHS, learning_rate=start.design.family.training.learning_rate * _RATE
        )
        trainer = Trainer(design, self._seed, start.network())
        with ThreadPoolExecutor(hardware.threads) as pool, threadpool_limits(1):
            scanner = Scanner(trainer.scorer, start.card.motifs, pool, self._progress)
            return self._rounds(trainer, scanner, checkpoint)

    def _rounds(self, trainer: Trainer, scanner: Scanner, checkpoint: Checkpoint) -> Adapted:
        start, held_out = self._start, self._sampler.held_out
        held_out = held_out._replace(trusted=held_out.trusted[:0])  # they judge the calls, so they must not guide them
        rounds: list[_Round] = []
        kept, weights, reason = 0, [], "its calls did not gain from training on them"
        if stored := checkpoint.load():
            weights, kept = trainer.restore(stored[1]), stored[0]["kept"]
            rounds = [_Round(*fields) for fields in stored[0]["rounds"]]
            self._signals = [Signals(*fields) for fields in stored[0]["signals"]]
            self._progress.note(f"Resuming after round {len(rounds)}")
        calibration = self._calibration(rounds[-1]) if rounds else start.card.calibration
        checked = self._call(scanner, held_out, calibration)
        if not rounds and self._read(checked, checked, calibration).fits_already:
            return self._adapted(None, 0, "it already fits this genome")
        while (number := len(self._signals)) <= min(MAX_ROUNDS, kept + _PATIENCE):
            sample = self._sampler.training(number)
            calls = self._call(scanner, sample, self._generous(calibration))
            if len(calls.positives) < MIN_INTRONS or not len(checked.positives):
                reason = f"it calls {len(calls.positives)} sure introns, and training needs {MIN_INTRONS}"
                break
            schedule = stretch_schedule(
                trainer.design, [StretchPool(calls.labelled())], [StretchPool(checked.labelled())], [1]
            )
            # The held-out labels are the last weights' own calls, so the loss on them would favour those.
            fit = trainer.fit(schedule, self._seed + number, self._progress, keep_last=True)
            record = Plan(trainer.design, start, self._seed).record([self._describe(sample, calls)], fit)
            rounds.append(_Round(record, asdict(IntronLengths.learn(np.diff(calls.positives)[:, 0]))))
            calibration = self._calibration(rounds[-1])
            before, checked = checked, self._call(scanner, held_out, calibration)
            if self._read(checked, before, calibration).beats(self._signals[kept], first=not kept):
                kept, weights = number, trainer.network.get_weights()
            checkpoint.save({"rounds": rounds, "signals": self._signals, "kept": kept}, trainer.state() + weights)
        if not kept:
            return self._adapted(None, 0, reason)
        trainer.network.set_weights(weights)
        best = Trained(trainer, start.card.motifs, self._calibration(rounds[kept - 1]), rounds[kept - 1].record, {})
        return self._adapted(best, kept, f"trained on its own calls for {kept} rounds")

    def _calibration(self, after: _Round) -> Calibration:
        method = f"inherited from {self._start.path.name}, with {LABELS} intron lengths"
        return replace(
            self._start.card.calibration, method=method, intron_lengths=IntronLengths(**after.intron_lengths)
        )

    def _call(self, scanner: Scanner, sample: Sample, calibration: Calibration) -> Calls:
        self._progress.start("Calling genes", len(sample.layout.bases))
        return Calls(scanner.scan(sample.layout), calibration, self._start.design.code, sample.trusted)

    def _read(self, calls: Calls, before: Calls, calibration: Calibration) -> Signals:
        signals = read_signals(calls, before, calibration, self._sampler.held_out.trusted)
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
            "name": self._name,
            "labels": LABELS,
            "bases": total_bases(sample.blocks),
            "introns": len(calls.positives),
            "validation_bases": total_bases(held_out),
            "validation": [list(block) for block in held_out],
            "excluded": [[name, *row] for name, rows in self._excluded.items() for row in rows.tolist()],
        }

    def _adapted(self, trained: Trained | None, kept: int, outcome: str) -> Adapted:
        record = {
            "genome": self._name,
            "labels": LABELS,
            "given_junctions": len(self._trusted),
            "kept_round": kept,
            "outcome": outcome if trained else f"kept {self._start.path.name}, as {outcome}",
            "signals": [signals._asdict() for signals in self._signals],
        }
        return Adapted(self._start, trained, record)
