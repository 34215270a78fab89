"""Fitting a calibration on held-out sequence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize

from splicezoo.datasets.labels import Labelled
from splicezoo.genome.bases import Flags, Float64s, Positions
from splicezoo.genome.candidates import ACCEPTOR, DONOR
from splicezoo.prediction.lattice import Lattice
from splicezoo.prediction.pack import Pack
from splicezoo.prediction.scan import Scan, Scanner
from splicezoo.training.logistic import WEAK_PULL, Logistic, fit_logistic
from splicezoo.zoo.calibration import Calibration, IntronLengths, ParseWeights, intron_features, site_features

_MIN_SLOPE = 0.05
_PARENT_PULL = 15.0
_SEARCH_BUDGET = 90


@dataclass(frozen=True)
class HeldOut:
    """A scan of sequence that was not trained on, with the truth in the coordinates of its pack."""

    scan: Scan
    sites: dict[int, Positions]
    introns: Positions
    weight: float

    @classmethod
    def scanned(cls, scanner: Scanner, sequences: Sequence[Labelled], weight: float = 1.0) -> "HeldOut":
        pack = Pack.of([sequence.bases for sequence in sequences], scanner.scorer.design.geometry.grid)
        placed = list(zip(sequences, pack.starts, strict=True))
        sites = {kind: np.concatenate([s.sites[kind] + at for s, at in placed]) for kind in (DONOR, ACCEPTOR)}
        return cls(scanner.scan(pack), sites, np.concatenate([s.introns + at for s, at in placed]), weight)

    def are_sites(self, kind: int) -> Flags:
        return np.isin(self.scan.candidates[kind].positions, self.sites[kind], kind="table")

    def are_introns(self, donors: Positions, acceptors: Positions) -> Flags:
        return np.isin(donors << 32 | acceptors, self.introns[:, 0] << 32 | self.introns[:, 1])


def calibrate(held_out: Sequence[HeldOut], lengths: IntronLengths, parent: Calibration | None = None) -> Calibration:
    """Fit the network's odds, then the decoder's weights, then what the two together say of sites and introns.

    A tuned model's weights are held near its parent's, which a few dozen validation introns could not better.
    """
    slopes, intercepts = zip(*(_fit_odds(held_out, kind) for kind in (DONOR, ACCEPTOR)), strict=True)
    calibration = Calibration("fitted on held-out sequence", list(slopes), list(intercepts), lengths)
    pull = _PARENT_PULL if parent else WEAK_PULL
    if parent:
        calibration = replace(calibration, site_weights=parent.site_weights, intron_weights=parent.intron_weights)
    lattices = [Lattice(part.scan, calibration) for part in held_out]
    calibration = _fit_sites(held_out, lattices, calibration, pull)
    return replace(calibration, intron_weights=_fit_introns(held_out, lattices, calibration, pull))


def _fit_odds(held_out: Sequence[HeldOut], kind: int) -> tuple[float, float]:
    """Platt scaling, with the millions of decoys pooled in narrow bins."""
    logits, labels, weights = [], [], []
    for part in held_out:
        bins = np.round(part.scan.candidates[kind].logits * 20).astype(np.int64) * 2 + part.are_sites(kind)
        values, counts = np.unique(bins, return_counts=True)
        logits.append(values // 2 / 20)
        labels.append(values % 2 == 1)
        weights.append(counts * part.weight)
    x, y, w = map(np.concatenate, (logits, labels, weights))
    slope, intercept = fit_logistic([x], y, w, prior=[1.0, 0.0]).weights
    if slope < _MIN_SLOPE:  # a network that has learned nothing
        return _MIN_SLOPE, float(np.log((w @ y + 1) / (w @ np.exp(_MIN_SLOPE * x))))
    return slope, intercept


def _fit_sites(
    held_out: Sequence[HeldOut], lattices: list[Lattice], calibration: Calibration, pull: float
) -> Calibration:
    pairs = list(zip(held_out, lattices, strict=True))
    slots = [np.concatenate(list(lattice.slots.values())) for lattice in lattices]
    labels = np.concatenate(
        [part.are_sites(kind)[lattice.chosen[kind]] for part, lattice in pairs for kind in lattice.slots]
    )
    weights = np.repeat([part.weight for part in held_out], [len(at) for at in slots])

    fits: list[Logistic] = []

    def with_parse(steps: Float64s) -> Calibration:
        return replace(calibration, parse=ParseWeights().moved(steps))

    def blend(trial: Calibration) -> Logistic:
        features = []
        for lattice, at in zip(lattices, slots, strict=True):
            used = lattice.parse(trial).events
            features.append(site_features(lattice.log_odds[at], used[at], lattice.neighbours(used)[:, at]))
        x = list(np.concatenate(features, axis=1))
        fits.append(
            fit_logistic(x, labels, weights, calibration.site_weights, pull, fits[-1].weights if fits else None)
        )
        return fits[-1]

    search = minimize(
        lambda steps: blend(with_parse(steps)).loss + steps @ steps,
        np.zeros(len(ParseWeights())),
        method="COBYQA",
        bounds=[(-2.3, 4)] * len(ParseWeights()),  # the weights of sites and lengths stay positive
        options={"maxfev": _SEARCH_BUDGET, "final_tr_radius": 0.05},
    )
    best = with_parse(search.x)
    return replace(best, site_weights=blend(best).weights)


def _fit_introns(
    held_out: Sequence[HeldOut], lattices: list[Lattice], calibration: Calibration, pull: float
) -> list[float]:
    features, labels, weights = [], [], []
    for part, lattice in zip(held_out, lattices, strict=True):
        used, donors, acceptors, shares = lattice.parse(calibration)
        sites = calibration.site_probabilities(lattice.log_odds, used, lattice.neighbours(used))
        features.append(intron_features(shares, sites[donors], sites[acceptors]))
        labels.append(part.are_introns(lattice.events.positions[donors], lattice.events.positions[acceptors]))
        weights.append(np.full(len(shares), part.weight))
    x = list(np.concatenate(features, axis=1))
    return fit_logistic(x, np.concatenate(labels), np.concatenate(weights), calibration.intron_weights, pull).weights
