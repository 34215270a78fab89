"""Training any family on annotated genomes."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from splicezoo.datasets.windows import DECOY_POOL, draw_windows
from splicezoo.genome.candidates import MOTIFS
from splicezoo.prediction.scan import Scanner
from splicezoo.progress import SILENT, Progress
from splicezoo.training.accuracy import held_out_accuracy
from splicezoo.training.calibrate import HeldOut, calibrate
from splicezoo.training.calibrate_genes import calibrate_genes
from splicezoo.training.fit import Schedule, Trainer
from splicezoo.training.plan import Plan
from splicezoo.training.source import Source
from splicezoo.training.stretches import StretchPool, stretch_schedule
from splicezoo.training.trained import Trained
from splicezoo.training.windows import window_schedule
from splicezoo.zoo.calibration import IntronLengths
from splicezoo.zoo.family import KerasModel
from splicezoo.zoo.scoring import Design


def train_on_genomes(
    plan: Plan,
    sources: Sequence[Source],
    shares: Sequence[float] = (1.0,),
    calibrate_on: Sequence[Source] | None = None,
    progress: Progress = SILENT,
    on_epoch: Callable[[KerasModel, int, float], None] | None = None,
) -> Trained:
    """`shares` says how often a dense family draws from each source. `start_keras` comes first."""
    design, start = plan.design, plan.start
    trainer = Trainer(design, plan.seed, start.network() if start else None)
    schedule = _schedule(design, sources, shares, np.random.default_rng(plan.seed))
    # Disguise is for the sake of other species, so the loss on these cannot say when to stop.
    with threadpool_limits(1):
        fit = trainer.fit(schedule, plan.seed, progress, on_epoch, keep_last=design.family.training.disguise > 0)

    targets = calibrate_on or sources
    lengths = [source.intron_lengths for source in targets]
    weights = 1 / np.array([len(some) for some in lengths])  # every species counts the same
    weights /= weights.mean()
    progress.start("Calibrating", len(targets) + 1)
    with ThreadPoolExecutor(plan.threads) as pool, threadpool_limits(1):
        held_out = []
        for source, weight in zip(targets, weights, strict=True):
            held_out.append(HeldOut.scanned(Scanner(trainer.scorer, MOTIFS, pool), source.validation, weight))
            progress.advance()
        pooled = IntronLengths.learn(np.concatenate(lengths), weights.repeat([len(some) for some in lengths]))
        parent = start.card.calibration if start else None
        calibration = calibrate(held_out, pooled, parent)
        genes = [source.validation_genes for source in targets]
        calibration = replace(calibration, genes=calibrate_genes(held_out, genes, calibration, parent))
        metrics = {s.name: held_out_accuracy(h, calibration, pool) for s, h in zip(targets, held_out, strict=True)}
    progress.advance()
    record = plan.record([source.describe() for source in sources], fit)
    return Trained(trainer, list(MOTIFS), calibration, record, metrics)


def _schedule(design: Design, sources: Sequence[Source], shares: Sequence[float], rng: np.random.Generator) -> Schedule:
    if design.dense:
        training = [StretchPool(source.training) for source in sources]
        return stretch_schedule(design, training, [StretchPool(source.validation) for source in sources], shares)
    return window_schedule(
        design,
        draw_windows([s for source in sources for s in source.training], design.window, DECOY_POOL, rng),
        draw_windows([s for source in sources for s in source.validation], design.window, 1, rng),
    )
