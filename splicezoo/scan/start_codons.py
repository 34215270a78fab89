"""Scoring start codons for a model that has no head for them."""

from collections.abc import Mapping

import numpy as np

from splicezoo.decoder.evidence import COLUMNS, Evidence
from splicezoo.genome.bases import Float64s, Floats, Positions, one_hot
from splicezoo.genome.intervals import contain
from splicezoo.genome.orfs import codon_starts
from splicezoo.zoo.calibration import CODING_OFFSETS, CONTEXT_OFFSETS, LEADER_COLUMNS, LEADER_OFFSETS, START_FEATURES

_PLAUSIBLE = np.log(0.05)
_LOOKAHEAD = 12


def plausible_starts(evidence: Evidence) -> Positions:
    """The ATGs whose frame may be coding just after them."""
    starts = np.flatnonzero(codon_starts(evidence.bases, ["ATG"]))
    starts = starts[contain(np.column_stack([evidence.starts, evidence.ends]), starts, starts + 3)]
    assert evidence.tracks
    ahead = np.minimum(starts + _LOOKAHEAD, evidence.ends[np.searchsorted(evidence.ends, starts)] - 1)
    return np.asarray(starts[evidence.tracks.at(ahead, starts % 3) > _PLAUSIBLE])


def start_log_odds(evidence: Evidence, starts: Positions, model: Mapping[str, float]) -> Float64s:
    terms = (row * model[name] for row, name in zip(start_features(evidence, starts), START_FEATURES, strict=True))
    return np.asarray(sum(terms, np.full(len(starts), model["intercept"])))


def start_features(evidence: Evidence, starts: Positions) -> Floats:
    """A row for each of `START_FEATURES`: an ATG's place in its frame, the tracks near it, and the bases around it."""
    tracks = evidence.tracks
    assert tracks
    bases, stretch = evidence.bases, np.searchsorted(evidence.starts, starts, side="right") - 1
    first, end = evidence.starts[stretch], evidence.ends[stretch]

    def near(offset: int) -> Positions:
        return np.asarray((starts + offset).clip(first, end - 1))

    is_start, is_stop = codon_starts(bases, ["ATG"]), codon_starts(bases, evidence.code.stops)
    earlier, opened, following = np.zeros((3, len(starts)))
    for frame in range(3):
        own = np.flatnonzero(starts % 3 == frame)
        atgs, stops = (np.flatnonzero(marks[frame::3]) * 3 + frame for marks in (is_start, is_stop))
        closed = np.maximum(np.append(0, stops)[np.searchsorted(stops, starts[own])], first[own])
        rank = np.searchsorted(atgs, starts[own])
        earlier[own], opened[own] = rank - np.searchsorted(atgs, closed), starts[own] - closed
        following[own] = np.minimum(np.append(atgs, len(bases))[rank + 1], end[own]) - starts[own]
    atgs = np.flatnonzero(is_start)
    previous = starts - np.maximum(np.append(0, atgs)[np.searchsorted(atgs, starts)], first)
    coding = np.array([tracks.at(near(offset), starts % 3) for offset in CODING_OFFSETS]).clip(max=0)
    columns = [list(COLUMNS).index(name) for name in LEADER_COLUMNS]
    return np.vstack(
        [
            earlier == 0,
            np.log1p(earlier),
            np.log(np.array([opened, following, previous]).clip(3, 1000)) / 2,
            coding / 2,
            np.exp(coding),
            *(tracks.at(near(offset), slice(None))[:, columns].T / 2 for offset in LEADER_OFFSETS),
            *(one_hot(bases[near(offset)]).T for offset in CONTEXT_OFFSETS),
        ],
        dtype=np.float32,
    )
