"""Making a stretch look like another species' sequence, with its labels still true."""

from dataclasses import replace

import numpy as np

from splicezoo.datasets.labels import Labelled
from splicezoo.genome.bases import A, Bases, C, G, N, Positions, T
from splicezoo.genome.candidates import ACCEPTOR, DONOR
from splicezoo.genome.orfs import STOP_CODONS, codon_starts
from splicezoo.zoo.family import FRAME0

_TO_AT, _TO_GC = np.array([A, T, A, T, N], np.uint8), np.array([G, C, G, C, N], np.uint8)
_CODON_FREEDOM = np.array([0.5, 0.35, 1.2, 1.0])
"""How readily each place in a codon follows the genome's GC content, and then non-coding sequence."""
_FRAME_OF = np.array([{1 << FRAME0 + frame: frame for frame in range(3)}.get(state, -1) for state in range(256)])
_SHORTEST, _LONGEST = 20, 120


def mutate(stretch: Labelled, rate: float, rng: np.random.Generator) -> Labelled:
    """Swap random bases for others of the stretch, leaving stop codons as they are."""
    original = stretch.bases
    count = int(len(original) * rate)
    mutated = original.copy()
    mutated[rng.integers(len(original), size=count)] = original[rng.integers(len(original), size=count)]
    changed = np.flatnonzero(codon_starts(mutated, STOP_CODONS) != codon_starts(original, STOP_CODONS))
    return _sparing(stretch, mutated, changed)


def shift_gc_content(stretch: Labelled, rng: np.random.Generator) -> Labelled:
    """Move towards 10-65 % GC by transitions, leaving the stop codons of the coding frame as they are."""
    original, places = stretch.bases, np.arange(len(stretch.bases))
    now, target = np.mean((original == C) | (original == G)), rng.uniform(0.1, 0.65)
    rate = (now - target) / now if target < now else (target - now) / (1 - now)
    frames = _FRAME_OF[stretch.states_at(places)]
    in_codon = np.where(frames < 0, 3, (places - frames) % 3)
    moved = rng.random(len(original)) < rate * _CODON_FREEDOM[in_codon]
    shifted = np.where(moved, (_TO_AT if target < now else _TO_GC)[original], original)
    changed = codon_starts(shifted, STOP_CODONS) != codon_starts(original, STOP_CODONS)
    return _sparing(stretch, shifted, np.flatnonzero(changed & (in_codon == 0)))


def shorten_introns(stretch: Labelled, rng: np.random.Generator) -> Labelled:
    """Cut out the middle of each intron, so that all come near one length. Overlapping isoforms stay whole."""
    typical = _SHORTEST * (_LONGEST / _SHORTEST) ** rng.random()
    sites = np.concatenate(list(stretch.sites.values()))
    parts, start = [], 0
    for donor, acceptor in stretch.introns.tolist():
        length = max(_SHORTEST, int(typical * rng.lognormal(0, 0.2)))
        head = max(length // 4, 7)
        if acceptor - donor > length and not ((donor < sites) & (sites < acceptor)).any():
            parts.append((start, donor + head))
            start = acceptor - (length - head)
    return stretch.joined([*parts, (start, len(stretch.bases))])


def _sparing(stretch: Labelled, bases: Bases, codons: Positions) -> Labelled:
    """Take the new bases, except in the splice signals and in the codons that start at these places."""
    spared = np.concatenate(
        [
            (codons[:, None] + np.arange(3)).ravel(),
            (stretch.sites[DONOR][:, None] + np.arange(-3, 6)).ravel(),
            (stretch.sites[ACCEPTOR][:, None] + np.arange(-6, 2)).ravel(),
        ]
    ).clip(0, len(bases) - 1)
    bases[spared] = stretch.bases[spared]
    return replace(stretch, bases=bases)
