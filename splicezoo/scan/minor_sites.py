"""Adding the sites of AT-AC introns to a network's evidence. The tracks say where an exon ends or begins."""

from dataclasses import replace

import numpy as np

from splicezoo.decoder.evidence import COLUMNS, Evidence, Sites, Tracks
from splicezoo.genome.bases import Bases, Float64s, Positions
from splicezoo.genome.candidates import ACCEPTOR, DONOR
from splicezoo.genome.intervals import contain, merge
from splicezoo.genome.minor_introns import minor_acceptors, minor_donors
from splicezoo.genome.transcripts import MIN_INTRON

MAX_MINOR_INTRON = 30_000
_DONOR_PRIOR, _ACCEPTOR_PRIOR = -6.0, -5.0
"""Log odds, before the signal is read, at a place where the tracks are sure that an exon ends or begins."""
_WEAKEST = -4.0
_INSIDE = 15
"""The network does not know these sites, so its tracks are read this far to either side of one."""
_NOT_EXON, _NOT_CODING = (list(COLUMNS).index(name) for name in ("not_exon", "not_coding"))


def with_minor_sites(evidence: Evidence) -> Evidence:
    """Only a likely donor with a likely acceptor after it is added."""
    if not (tracks := evidence.tracks):
        return evidence
    positions, signals = minor_donors(evidence.bases)
    stretches = np.column_stack([evidence.starts, evidence.ends])
    inside = contain(stretches, positions - _INSIDE, positions + _INSIDE)
    donors = _likely(positions[inside], signals[inside] + _DONOR_PRIOR, tracks, -1)
    ends = evidence.ends[np.searchsorted(evidence.ends, donors.positions)] - _INSIDE
    reach = np.column_stack([donors.positions + MIN_INTRON, np.minimum(donors.positions + MAX_MINOR_INTRON, ends)])
    if not (
        found := [minor_acceptors(evidence.bases, *span) for span in merge(reach[reach[:, 0] < reach[:, 1]]).tolist()]
    ):
        return evidence
    positions, signals = map(np.concatenate, zip(*found, strict=True))
    acceptors = _likely(positions, signals + _ACCEPTOR_PRIOR, tracks, 1)
    paired = np.diff(np.searchsorted(acceptors.positions, reach, side="right"))[:, 0] > 0
    added = {DONOR: Sites(donors.positions[paired], donors.log_odds[paired]), ACCEPTOR: acceptors}
    return replace(evidence, sites={**evidence.sites, **{k: _joined(evidence.sites[k], added[k]) for k in added}})


def has_minor_signal(bases: Bases) -> bool:
    """Without one, no tracks could put an AT-AC site here."""
    donors, acceptors = minor_donors(bases)[1], minor_acceptors(bases, 0, len(bases))[1]
    return bool((np.append(donors + _DONOR_PRIOR, acceptors + _ACCEPTOR_PRIOR) >= _WEAKEST).any())


def _likely(positions: Positions, log_odds: Float64s, tracks: Tracks, exon_side: int) -> Sites:
    exon, intron = positions + exon_side * _INSIDE, positions - exon_side * _INSIDE
    in_exon = (1 - np.exp(tracks.at(exon, _NOT_EXON))).clip(1e-3)
    log_odds = log_odds + np.log(in_exon) + tracks.at(intron, _NOT_CODING)
    return Sites(positions[log_odds >= _WEAKEST], log_odds[log_odds >= _WEAKEST])


def _joined(sites: Sites, more: Sites) -> Sites:
    places = np.searchsorted(sites.positions, more.positions)
    return Sites(*(np.insert(old, places, new) for old, new in zip(sites, more, strict=True)))
