"""Training the second network with which `human` scores variants. It sees a few hundred bases around a site.

Nearly all decoys are easy, so each is drawn about as often as a weight matrix takes it for a site. The loss corrects
for that, and the network learns a genome's odds (local case-control sampling, Fithian and Hastie 2014).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from splicezoo.datasets.labels import Labelled
from splicezoo.genome.bases import Bases, Floats, N, Positions, one_hot
from splicezoo.genome.candidates import ACCEPTOR, DONOR, MOTIF_LEAD, MOTIFS, SPLICE_KINDS, motif_starts
from splicezoo.progress import Progress
from splicezoo.training.checkpoint import Checkpoint
from splicezoo.training.examples import Example
from splicezoo.training.fit import Measures, Schedule, Trainer
from splicezoo.training.plan import Plan
from splicezoo.training.source import Source
from splicezoo.training.step import Batch
from splicezoo.training.stretch_augmentation import add_stop_codons
from splicezoo.zoo.calibration import Odds, broad_intron_lengths, uncalibrated
from splicezoo.zoo.card import Card
from splicezoo.zoo.family import KerasModel
from splicezoo.zoo.network import build_network, keras_scorer
from splicezoo.zoo.new_card import new_card
from splicezoo.zoo.scoring import Design, Scorer

_SIGNALS = {DONOR: range(-3, 6), ACCEPTOR: range(-20, 2)}
"""The bases around the junction that the weight matrix reads."""
_MATRIX_DECOYS = 300_000
_BOOST, _LEAST_CHANCE = 12, 0.002
_CUT_SHARE, _MIN_FLANK = 0.3, {DONOR: (95, 25), ACCEPTOR: (40, 95)}
"""How often a window's end is hidden, as in a minigene, and how many bases are left before and after the junction."""
_CHECKS = 200


class Candidates(NamedTuple):
    offsets: Positions
    chances: Floats
    """Those with which a decoy of the same signal was kept."""


@dataclass
class Pool:
    """Stretches in one array, with the sites and the kept decoys of each kind."""

    bases: Bases
    sites: dict[int, Candidates]
    decoys: dict[int, Candidates]

    @property
    def size(self) -> int:
        """The windows of an epoch, half of which are sites."""
        return 2 * sum(len(some.offsets) for some in self.sites.values())

    def batch(self, design: Design, rng: np.random.Generator, cut_share: float = 0.0) -> Batch:
        count, places = design.family.training.batch_size // 4, np.arange(design.window) - design.window // 2
        windows, factors, allowed = [], [], []
        for kind in SPLICE_KINDS:
            is_kind = np.arange(3) == kind
            sampled_odds = len(self.decoys[kind].offsets) / len(self.sites[kind].offsets)
            for (offsets, chances), classes in ((self.sites[kind], is_kind), (self.decoys[kind], ~is_kind)):
                chosen = rng.integers(len(offsets), size=count)
                before, after = (
                    np.where(rng.random((count, 1)) < cut_share, rng.integers(least, places[-1], (count, 1)), np.inf)
                    for least in _MIN_FLANK[kind]
                )
                seen = (-before <= places) & (places < after)
                windows.append(np.where(seen, self.bases[offsets[chosen, None] + places], N))
                factors.append(np.where(is_kind, sampled_odds / chances[chosen, None], 1))
                allowed.append(np.tile(classes, (count, 1)))
        inputs = [*design.encode_windows(np.concatenate(windows)), np.concatenate(factors, dtype=np.float32)]
        return Batch(inputs, [np.concatenate(allowed, dtype=np.float32)])


def train_variant_network(
    plan: Plan, sources: Sequence[Source], progress: Progress, checkpoint: Checkpoint
) -> tuple[KerasModel, Card]:
    design, rng = plan.design, np.random.default_rng(plan.seed)
    training = _pool([stretch for source in sources for stretch in source.training], design, rng)
    validation = _pool([stretch for source in sources for stretch in source.validation], design, rng)
    steps = training.size // design.family.training.batch_size

    def epoch(rng: np.random.Generator) -> Iterator[Batch]:
        return (training.batch(design, rng, _CUT_SHARE) for _ in range(steps))

    def check(scorer: Scorer) -> Measures:
        from splicezoo.training.losses import total_loss

        batches = (validation.batch(design, np.random.default_rng(seed)) for seed in range(_CHECKS))
        return {"loss": fmean(total_loss(design.family, targets, scorer.run(inputs)) for inputs, targets in batches)}

    network = build_network(design, plan.seed)
    trainer = Trainer(design, plan.seed, _with_sampled_odds(network))
    fit = trainer.fit(Schedule(steps, epoch, check), plan.seed, progress, checkpoint)
    name = ", ".join(source.name for source in sources)
    record = plan.record([{"name": name, "windows": training.size, "validation_windows": validation.size}], fit)
    odds = dict.fromkeys(("donor", "acceptor"), Odds())
    calibration = uncalibrated("trained at a genome's odds", odds, broad_intron_lengths(), has_tracks=False)
    return network, new_card(keras_scorer(design, network), list(MOTIFS), calibration, record, {})


def _with_sampled_odds(network: KerasModel) -> KerasModel:
    """The same weights, with a second input of factors that turn a genome's odds into the sample's."""
    import keras

    factors = keras.Input((3,))
    weighted = network.outputs[0] * factors
    return keras.Model([*network.inputs, factors], weighted / keras.ops.sum(weighted, axis=1, keepdims=True))


def _pool(stretches: Sequence[Labelled], design: Design, rng: np.random.Generator) -> Pool:
    parts = []
    for example in map(Example.of, stretches):
        bases, labels, marks, code = add_stop_codons(example, design.family.training.nonsense, rng)
        padded = (np.pad(one, design.window // 2, constant_values=fill) for one, fill in ((bases, N), (marks, 0)))
        parts.append(Example(next(padded), labels[:0], next(padded), code))
    whole = Example.joined(parts)
    pool = Pool(whole.bases, {}, {})
    for kind in SPLICE_KINDS:
        motifs, true = motif_starts(whole.bases, kind), whole.is_true(kind)
        sites, decoys = (
            np.flatnonzero(motifs & some) + MOTIF_LEAD[kind] for some in (true, ~true & ~whole.is_unsure(kind))
        )
        of_sites, of_decoys = _chances(whole.bases, _SIGNALS[kind], sites, decoys, rng)
        kept = rng.random(len(decoys)) < of_decoys
        pool.sites[kind], pool.decoys[kind] = Candidates(sites, of_sites), Candidates(decoys[kept], of_decoys[kept])
    return pool


def _chances(
    bases: Bases, signal: range, sites: Positions, decoys: Positions, rng: np.random.Generator
) -> list[Floats]:
    sample = np.append(sites, rng.choice(decoys, _MATRIX_DECOYS))
    flags = one_hot(bases[sample[:, None] + np.array(signal)]).reshape(len(sample), -1)
    fitted = LogisticRegression().fit(flags, np.arange(len(sample)) < len(sites))
    matrix = np.pad(fitted.coef_.reshape(-1, 4), ((0, 0), (0, 1))).astype(np.float32)
    prior = np.float32(fitted.intercept_[0] + np.log(_BOOST * _MATRIX_DECOYS / len(decoys)))
    scores = (
        sum(row[bases[some + at]] for row, at in zip(matrix, signal, strict=True)) + prior for some in (sites, decoys)
    )
    return [np.minimum(np.exp(score) + _LEAST_CHANCE, 1) for score in scores]
