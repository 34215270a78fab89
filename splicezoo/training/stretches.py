"""Training batches for a dense family: random stretches of labelled sequence."""

from collections.abc import Iterator, Sequence
from statistics import fmean

import numpy as np

from splicezoo.datasets.labels import Labelled
from splicezoo.genome.bases import N
from splicezoo.genome.candidates import SPLICE_KINDS
from splicezoo.genome.genetic_code import CILIATE_CODE, STANDARD_CODE, GeneticCode
from splicezoo.genome.tracks import ANY_TRACK, allowed_tracks
from splicezoo.training import stretch_augmentation as augment
from splicezoo.training.examples import Example
from splicezoo.training.fit import Measures, Schedule
from splicezoo.training.step import Batch
from splicezoo.training.structure_loss import with_structure_loss
from splicezoo.training.targets import candidates_of, fill_heads, site_targets
from splicezoo.zoo.calibration import Calibration
from splicezoo.zoo.family import Training
from splicezoo.zoo.gpu import backend_name
from splicezoo.zoo.scoring import Design, Scorer

NEAR_SITES = 0.6
"""The share of stretches drawn around an annotated splice site. The rest are drawn from anywhere."""
MAX_EPOCH_BASES = 8_000_000
_VALIDATION_BASES = 2_000_000
_MAX_PARTS = 64
_CILIATE_SHARE, _TINY_INTRON_SHARE, _REPEAT_SHARE = 0.12, 0.12, 0.15


class StretchPool:
    """The sequence of one species, to draw stretches from."""

    def __init__(self, sequences: Sequence[Labelled]) -> None:
        self.sequences = sequences
        self._ends = np.cumsum([len(sequence.bases) for sequence in sequences])
        self._sites = np.concatenate(
            [
                sequence.sites[kind] + (end - len(sequence.bases))
                for sequence, end in zip(sequences, self._ends, strict=True)
                for kind in SPLICE_KINDS
            ]
        )
        self.bases = int(self._ends[-1])
        # The fewer the sites, the sooner a network knows them by heart, and the more noise it takes to stop that.
        self._mutation_rate = min(1.25 * max(len(self._sites), 1) ** -0.27, 0.2)

    def draw_augmented(self, length: int, rng: np.random.Generator, training: Training) -> Example:
        disguise = training.disguise
        if training.frameless and rng.random() < training.frameless:
            example = self.draw(length, rng)
            if training.nonsense:
                example = augment.add_stop_codons(example, training.nonsense, rng)
            return augment.hide_frames(example, rng)
        example = self.draw(length, rng, shortened=rng.random() < disguise / 2)
        if rng.random() < disguise * _TINY_INTRON_SHARE:
            tiny = augment.make_introns_tiny(self.draw(2 * length, rng, shortened=True), rng)
            example = Example.joined([tiny, example]).part(slice(length))
        if rng.random() < _REPEAT_SHARE:
            example = augment.add_tandem_repeat(example, rng)
        if rng.random() >= disguise:
            return augment.mutate(example, 2 * (1 - disguise) * self._mutation_rate * rng.random(), rng)
        example = augment.shift_gc_content(example, rng)
        to_ciliate = example.code.number == STANDARD_CODE and rng.random() < _CILIATE_SHARE
        return augment.recode(example, GeneticCode.numbered(CILIATE_CODE) if to_ciliate else example.code, rng)

    def draw(self, length: int, rng: np.random.Generator, shortened: bool = False) -> Example:
        """Short sequences are joined until they fill the length."""
        parts: list[Example] = []
        while (missing := length - sum(len(part.bases) for part in parts)) > 0 and len(parts) < _MAX_PARTS:
            part = self._draw_one(4 * length if shortened else length, rng)
            parts.append((augment.shorten(part, rng) if shortened else part).part(slice(missing)))
        return Example.joined(parts)

    def _draw_one(self, length: int, rng: np.random.Generator) -> Example:
        near_site = len(self._sites) and rng.random() < NEAR_SITES
        point = self._sites[rng.integers(len(self._sites))] if near_site else rng.integers(self.bases)
        index = int(np.searchsorted(self._ends, point))
        sequence = self.sequences[index]
        start = int(point - self._ends[index] + len(sequence.bases) - rng.integers(length))
        start = max(0, min(start, len(sequence.bases) - length))
        return Example.of(sequence.cut(start, min(start + length, len(sequence.bases)), with_genes=False))


def stretch_schedule(
    design: Design,
    training: Sequence[StretchPool],
    validation: Sequence[StretchPool],
    shares: Sequence[float],
    decoder: Calibration | None = None,
    steps: int | None = None,
) -> Schedule:
    """Draw from each species by its share. Without `steps`, an epoch has one strand's worth of bases, up to a limit.

    `decoder` is that of a parent model, to train through.
    """
    dense, settings = design.geometry, design.family.training
    chances, length = np.array(shares) / sum(shares), dense.training_length

    step_bases = dense.rows * length
    steps = steps or min(sum(pool.bases for pool in training) // 2, MAX_EPOCH_BASES * len(training)) // step_bases + 1
    checks = (
        min(sum(pool.bases for pool in validation), max(steps * step_bases // 32, _VALIDATION_BASES)) // step_bases + 1
    )

    def epoch(rng: np.random.Generator, scorer: Scorer | None = None) -> Iterator[Batch]:
        for chosen in rng.choice(len(training), (steps, dense.rows), p=chances):
            examples = [training[one].draw_augmented(length, rng, settings) for one in chosen]
            inputs, targets = stretch_batch(design, examples)
            if scorer and decoder:
                targets = with_structure_loss(dense, examples, targets, scorer.run(inputs), decoder)
            yield Batch(inputs, targets)

    def check(scorer: Scorer) -> Measures:
        from splicezoo.training.losses import total_loss

        rng = np.random.default_rng(0)
        held_out = (
            stretch_batch(design, [validation[one].draw(length, rng) for one in chosen])
            for chosen in rng.choice(len(validation), (checks, dense.rows), p=chances)
        )
        return {"loss": fmean(total_loss(design.family, targets, scorer.run(inputs)) for inputs, targets in held_out)}

    return Schedule(steps, epoch, check, epoch if decoder and dense.finds_genes else None)


def stretch_batch(design: Design, examples: Sequence[Example]) -> Batch:
    dense = design.geometry
    shape = len(examples), dense.training_length
    bases, labels = np.full(shape, N, np.uint8), np.full(shape, ANY_TRACK, np.uint8)
    for row, example in enumerate(examples):
        bases[row, : len(example.bases)], labels[row, : len(example.bases)] = example.bases, example.frame_labels()
    junctions, truth = {}, {}
    for kind in dense.kinds:
        junctions[kind], truth[kind] = candidates_of(examples, kind)
    if backend_name() == "JAX" and not dense.per_base:  # it compiles the step anew for each shape
        fill_heads(junctions, truth, bases.size)
    targets = site_targets(dense, shape, junctions, truth)
    if step := dense.track_step:
        targets.append(allowed_tracks(dense.tracks).take(labels[:, step // 2 :: step], axis=0))
    return Batch(design.encode_stretches(bases, junctions, [example.code for example in examples]), targets)
