"""Training batches for a dense family: random stretches of labelled sequence."""

from collections.abc import Iterator, Sequence
from statistics import fmean

import numpy as np

from splicezoo.datasets.labels import Labelled
from splicezoo.genome.bases import Bases, N
from splicezoo.genome.candidates import ACCEPTOR, DONOR, find_candidates
from splicezoo.training.fit import Measures, Schedule
from splicezoo.training.step import Batch
from splicezoo.training.stretch_noise import mutate, shift_gc_content, shorten_introns
from splicezoo.zoo.family import TRACKS, Junctions
from splicezoo.zoo.scoring import Design, Scorer

NEAR_SITES = 0.6
"""The share of stretches drawn around an annotated site. The rest are drawn from anywhere."""
MAX_EPOCH_BASES = 8_000_000
_VALIDATION_BASES = 2_000_000
_ROUND = 256
_STATE_BITS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little")
_STATE_BITS = _STATE_BITS[:, : len(TRACKS)].astype(np.float32)


class StretchPool:
    """The sequence of one species, to draw stretches from."""

    def __init__(self, sequences: Sequence[Labelled]) -> None:
        self.sequences = sequences
        self._ends = np.cumsum([len(sequence.bases) for sequence in sequences])
        self._sites = np.concatenate(
            [
                offsets + (end - len(sequence.bases))
                for sequence, end in zip(sequences, self._ends, strict=True)
                for offsets in sequence.sites.values()
            ]
        )
        self.bases = int(self._ends[-1])
        self.sites = len(self._sites)
        # The fewer the sites, the sooner a network knows them by heart, and the more noise it takes to stop that.
        self._mutation_rate = min(1.25 * max(self.sites, 1) ** -0.27, 0.2)

    def draw_noisy(self, length: int, rng: np.random.Generator, disguise: float) -> Labelled:
        if disguise and rng.random() < disguise / 2:
            shortened = shorten_introns(self.draw(2 * length, rng), rng)
            stretch = shortened.cut(0, min(length, len(shortened.bases)))
        else:
            stretch = self.draw(length, rng)
        if disguise and rng.random() < disguise:
            return shift_gc_content(stretch, rng)
        return mutate(stretch, 2 * self._mutation_rate * rng.random(), rng)

    def draw(self, length: int, rng: np.random.Generator) -> Labelled:
        near_site = self.sites and rng.random() < NEAR_SITES
        point = self._sites[rng.integers(self.sites)] if near_site else rng.integers(self.bases)
        index = int(np.searchsorted(self._ends, point))
        sequence = self.sequences[index]
        start = int(point - self._ends[index] + len(sequence.bases) - rng.integers(length))
        start = max(0, min(start, len(sequence.bases) - length))
        return sequence.cut(start, min(start + length, len(sequence.bases)))


def stretch_schedule(
    design: Design,
    training: Sequence[StretchPool],
    validation: Sequence[StretchPool],
    shares: Sequence[float],
) -> Schedule:
    """Draw from each species by its share. An epoch has one strand's worth of bases, up to a limit."""
    dense, disguise = design.geometry, design.family.training.disguise
    chances = np.array(shares) / sum(shares)

    step_bases = dense.rows * dense.stretch
    steps = min(sum(pool.bases for pool in training) // 2, MAX_EPOCH_BASES * len(training)) // step_bases + 1
    checks = (
        min(sum(pool.bases for pool in validation), max(steps * step_bases // 16, _VALIDATION_BASES)) // step_bases + 1
    )

    def batches(pools: Sequence[StretchPool], count: int, rng: np.random.Generator) -> Iterator[Batch]:
        for chosen in rng.choice(len(pools), (count, dense.rows), p=chances):
            if pools is training:
                yield _batch(design, [pools[one].draw_noisy(dense.stretch, rng, disguise) for one in chosen])
            else:
                yield _batch(design, [pools[one].draw(dense.stretch, rng) for one in chosen])

    def check(scorer: Scorer) -> Measures:
        from splicezoo.training.losses import total_loss

        held_out = batches(validation, checks, np.random.default_rng(0))
        return {"loss": fmean(total_loss(design.family, targets, scorer.run(inputs)) for inputs, targets in held_out)}

    return Schedule(steps, lambda rng: batches(training, steps, rng), check)


def _batch(design: Design, stretches: Sequence[Labelled]) -> Batch:
    dense = design.geometry
    bases = np.full((len(stretches), dense.stretch), N, np.uint8)
    for row, stretch in zip(bases, stretches, strict=True):
        row[: len(stretch.bases)] = stretch.bases
    donors, donor_targets = _candidates(bases, stretches, DONOR)
    acceptors, acceptor_targets = _candidates(bases, stretches, ACCEPTOR)
    targets = [donor_targets, acceptor_targets]
    if dense.track_step:
        centres = np.arange(dense.track_step // 2, dense.stretch, dense.track_step)
        states = [np.where(centres < len(s.bases), s.states_at(centres), 255) for s in stretches]
        targets.append(_STATE_BITS.take(states, axis=0))
    return Batch(design.encode_stretches(bases, donors, acceptors), targets)


def _candidates(bases: Bases, stretches: Sequence[Labelled], kind: int) -> tuple[Junctions, np.ndarray]:
    """Every candidate, with its label and weight. Weightless ones round the count, to keep shapes few."""
    marks = np.zeros((len(bases), bases.shape[1] + 1), np.uint8)
    for row, sequence, stretch in zip(marks, bases, stretches, strict=True):
        row[find_candidates(sequence, kind)] = 1
        row[stretch.unsure] = 0
        row[stretch.sites[kind]] *= 2
    found = np.flatnonzero(marks)
    labels = marks.ravel()[found]
    padding = (0, _ROUND - len(found) % _ROUND)
    found, labels = np.pad(found, padding), np.pad(labels, padding)
    targets = np.column_stack([labels == 2, labels > 0]).astype(np.float32)
    return Junctions(*np.divmod(found, marks.shape[1])), targets
