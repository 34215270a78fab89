"""Training any family on annotated genomes."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from threadpoolctl import threadpool_limits

from splicezoo.datasets.windows import DECOY_POOL, draw_windows
from splicezoo.decoder.lengths import IntronLengths
from splicezoo.genome.bases import Positions
from splicezoo.genome.candidates import MOTIFS
from splicezoo.progress import SILENT, Progress
from splicezoo.scan.scanner import Scanner
from splicezoo.training.calibrate import calibrate
from splicezoo.training.checkpoint import Checkpoint
from splicezoo.training.fit import Schedule, Trainer
from splicezoo.training.held_out import HeldOut
from splicezoo.training.plan import Plan
from splicezoo.training.source import Source
from splicezoo.training.stretch_augmentation import TINY_INTRONS
from splicezoo.training.stretches import StretchPool, stretch_schedule
from splicezoo.training.trained import Trained
from splicezoo.training.windows import window_schedule
from splicezoo.zoo.scoring import Scorer


def train_on_genomes(
    plan: Plan,
    sources: Sequence[Source],
    shares: Sequence[float] = (1.0,),
    calibrate_on: Sequence[Source] | None = None,
    progress: Progress = SILENT,
    checkpoint: Checkpoint | None = None,
    mix_in: Callable[[Schedule, Scorer], Schedule] | None = None,
) -> Trained:
    """`shares` says how often a dense family draws from each source, and `mix_in` adds batches of other data.

    `start_keras` comes first.
    """
    design, start = plan.design, plan.start
    trainer = Trainer(design, plan.seed, start.network() if start else None)
    schedule = _schedule(plan, sources, shares)
    if mix_in:
        schedule = mix_in(schedule, trainer.scorer)
    # Disguise is for the sake of other species, so the loss on these cannot say when to stop.
    with threadpool_limits(1):
        fit = trainer.fit(schedule, plan.seed, progress, checkpoint, keep_last=design.family.training.disguise > 0)

    targets = calibrate_on or sources
    lengths = [source.intron_lengths for source in targets]
    # Small species count for more than their size, but not for as much as large ones, which would add noise.
    weights = np.array([len(some) for some in lengths]) ** -0.5
    weights /= weights.mean()
    # A network that was shown tiny introns needs a decoder that allows them.
    pooled = _pooled_lengths([*lengths, TINY_INTRONS] if design.family.training.disguise else lengths)
    progress.start("Calibrating", len(targets) + 1)
    with ThreadPoolExecutor(plan.threads) as pool, threadpool_limits(1):
        held_out = []
        for source, weight in zip(targets, weights, strict=True):
            held_out.append(HeldOut.scanned(Scanner(trainer.scorer, MOTIFS, pool), source.validation, weight))
            progress.advance()
        calibration = calibrate(held_out, pooled, start.card.calibration if start else None)
        metrics = {source.name: part.accuracy(calibration) for source, part in zip(targets, held_out, strict=True)}
    progress.advance()
    record = plan.record([source.describe() for source in sources], fit)
    return Trained(trainer, list(MOTIFS), calibration, record, metrics)


def _pooled_lengths(species: list[Positions]) -> IntronLengths:
    """Every species counts the same."""
    counts = np.array([len(lengths) for lengths in species])
    return IntronLengths.learn(np.concatenate(species), (1 / counts).repeat(counts))


def _schedule(plan: Plan, sources: Sequence[Source], shares: Sequence[float]) -> Schedule:
    design, rng = plan.design, np.random.default_rng(plan.seed)
    if design.dense:
        training = [StretchPool(source.training) for source in sources]
        validation = [StretchPool(source.validation) for source in sources]
        return stretch_schedule(
            design, training, validation, shares, plan.start.card.calibration if plan.start else None
        )
    return window_schedule(
        design,
        draw_windows([s for source in sources for s in source.training], design.window, DECOY_POOL, rng),
        draw_windows([s for source in sources for s in source.validation], design.window, 1, rng),
    )
