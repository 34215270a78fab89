"""Making a training stretch look like another species' sequence, with its labels still true."""

from functools import cache

import numpy as np

from splicezoo.genome.bases import A, Bases, C, Flags, G, N, Positions, T, encode
from splicezoo.genome.candidates import ACCEPTOR, DONOR, START, STOP
from splicezoo.genome.genetic_code import RESIDUES, STOP_RESIDUE, GeneticCode, codon_numbers, translate_frames
from splicezoo.genome.intervals import runs_where
from splicezoo.genome.tracks import ANY_FRAME, FRAME_SHIFT, track_bits
from splicezoo.training.examples import Example

TINY_INTRONS = np.arange(18, 36)
_TO_AT, _TO_GC = np.array([A, T, A, T, N], np.uint8), np.array([G, C, G, C, N], np.uint8)
_CODON_FREEDOM = np.array([0.5, 0.35, 1.2, 1.0])
"""How readily each place in a codon follows the genome's GC content, and then non-coding sequence."""
_PLACES = np.array([{1: 0, 2: 1, 4: 2}.get(label >> FRAME_SHIFT & 0b111, 3) for label in range(256)])
_SIGNALS = {DONOR: (-3, 6), ACCEPTOR: (-4, 4), START: (-4, 5), STOP: (0, 3)}
"""The bases around the start of each motif that no augmentation changes."""
_CODONS = np.indices((4, 4, 4), np.uint8).reshape(3, -1).T
_INTRONS, _GAPS = track_bits("intron", "noncoding_intron"), track_bits("intergenic")
_SHORTEST_INTRON = 20
_FRAMESHIFT_RATE = 1 / 40


def mutate(example: Example, rate: float, rng: np.random.Generator) -> Example:
    """Swap random bases for others of the stretch."""
    bases, count = example.bases.copy(), int(len(example.bases) * rate)
    bases[rng.integers(len(bases), size=count)] = bases[rng.integers(len(bases), size=count)]
    return _keeping_genes(example, np.where(bases == N, example.bases, bases))


def shift_gc_content(example: Example, rng: np.random.Generator) -> Example:
    """Move towards 10-70 % GC by transitions."""
    bases = example.bases
    now, target = np.mean((bases == C) | (bases == G)), rng.uniform(0.1, 0.7)
    rate = (now - target) / now if target < now else (target - now) / (1 - now)
    moved = rng.random(len(bases), np.float32) < (rate * _CODON_FREEDOM)[_PLACES].take(example.labels)
    return _keeping_genes(example, np.where(moved, (_TO_AT if target < now else _TO_GC).take(bases), bases))


def recode(example: Example, code: GeneticCode, rng: np.random.Generator) -> Example:
    """Write the same proteins with a random preference for codons, under the stretch's own code or the ciliates'."""
    bases, whole = example.bases.copy(), _free_codons(example)
    residues = translate_frames(bases, example.code).sense[whole]
    chosen = (residues < STOP_RESIDUE) & (rng.random(len(whole)) < rng.uniform(0.3, 1))
    gc = np.mean((bases == C) | (bases == G)).clip(0.1, 0.9)
    gc_bias = np.log(gc / (1 - gc)) * rng.uniform(0.8, 2) + rng.normal(0.2, 0.3)
    preference = gc_bias * np.isin(_CODONS, (C, G)).sum(axis=1) + rng.normal(0, rng.uniform(0.2, 1), len(_CODONS))
    # Each residue gets a few codons, drawn by preference, and each codon of the stretch takes one of those.
    draws = (_synonyms(code) + preference + rng.gumbel(size=(16, 1, len(_CODONS)))).argmax(axis=2)
    codons = draws[rng.integers(len(draws), size=chosen.sum()), residues[chosen]]
    bases[whole[chosen, None] + np.arange(3)] = _CODONS[codons]
    if code != example.code:
        stops = np.flatnonzero(example.is_true(STOP)[:-2] | example.is_unsure(STOP)[:-2])
        bases[stops[:, None] + np.arange(3)] = encode(code.stops[0])
    return example._replace(bases=bases, code=code)


def shorten(example: Example, rng: np.random.Generator) -> Example:
    """Cut the middle out of introns, and half the time out of the gaps between genes, as in a compact genome."""
    kept = np.ones(len(example.bases), np.bool_)
    targets = [(_INTRONS, _SHORTEST_INTRON * 8 ** rng.random(), 0.2), (_GAPS, 150 * 8 ** rng.random(), 0.6)]
    for tracks, typical, spread in targets[: rng.integers(1, 3)]:
        for start, end in _runs(example, tracks).tolist():
            length = max(_SHORTEST_INTRON, int(typical * rng.lognormal(0, spread)))
            head = max(length // 4, 7) if tracks == _INTRONS else length // 2
            middle = slice(start + head, max(end - (length - head), 0))
            kept[middle] = example.marks[middle].any()
    return example.part(kept)


def make_introns_tiny(example: Example, rng: np.random.Generator) -> Example:
    """Give it introns like those of Paramecium or a nucleomorph: 18 to 35 nt, AT-rich, and with no branch point."""
    kept, bases = np.ones(len(example.bases), np.bool_), example.bases.copy()
    typical, gc = rng.uniform(20, 30), np.mean((bases == C) | (bases == G)) * rng.uniform(0.4, 0.9)
    # Each such species has a weak consensus of its own after the GT and before the AG.
    consensus, firmness = np.array([rng.choice([A, A, G]), A, rng.choice([G, T, A]), T, T, T]), rng.uniform(0.4, 0.9)
    for start, end in _runs(example, _INTRONS).tolist():
        length = max(round(rng.normal(typical, 2.5)), TINY_INTRONS[0])
        if end - start >= length and not example.marks[start + 1 : end - 2].any():
            kept[start + length - 2 : end - 2] = False
            inner = rng.choice(4, length - 4, p=[(1 - gc) / 2, gc / 2, gc / 2, (1 - gc) / 2])
            signal = np.array([0, 1, 2, 3, -2, -1])
            inner[signal] = np.where(rng.random(len(signal)) < firmness, consensus, inner[signal])
            bases[start + 2 : start + length - 2] = inner
    return example._replace(bases=bases).part(kept)


def add_stop_codons(example: Example, rate: float, rng: np.random.Generator) -> Example:
    """Exons have few of these triplets for the protein's sake, which a network would take for a rule of splicing."""
    bases, codons = example.bases.copy(), _free_codons(example)
    chosen, stops = codons[rng.random(len(codons)) < rate], np.stack(list(map(encode, example.code.stops)))
    bases[chosen[:, None] + np.arange(3)] = stops[rng.integers(len(stops), size=len(chosen))]
    return example._replace(bases=bases)


def hide_frames(example: Example, rng: np.random.Generator) -> Example:
    """Delete coding bases here and there, so that only the signals for splicing tell where the exons are."""
    deleted = (example.labels & ANY_FRAME > 0) & (rng.random(len(example.bases), np.float32) < _FRAMESHIFT_RATE)
    return example.part(~deleted | _in_signals(example) | (example.marks > 0))._replace(code=example.code.hidden())


def add_tandem_repeat(example: Example, rng: np.random.Generator) -> Example:
    """A repeat without stop codons looks like an exon, and genomes have too few of them to teach otherwise."""
    runs = _runs(example, _INTRONS | _GAPS)
    if not len(runs := runs[np.diff(runs)[:, 0] > 200]):
        return example
    start, end = runs[rng.integers(len(runs))] + (60, -60)
    length = min(int(rng.integers(60, 1500)), end - start)
    start += rng.integers(end - start - length + 1)
    unit = rng.integers(4, size=rng.choice([1, 2, 3, 3, 3, 3, 4, 5, 6, 6, 9, 12, 15, 21]), dtype=np.uint8)
    errors, bases = rng.random(length) < rng.choice([0, 0.02, 0.06]), example.bases.copy()
    if not example.marks[start : start + length].any():
        np.copyto(bases[start : start + length], np.resize(unit, length), where=~errors)
    return example._replace(bases=bases)


@cache
def _synonyms(code: GeneticCode) -> np.ndarray:
    """By residue and codon: zero where the codon stands for the residue, and minus infinity elsewhere."""
    residues = np.frombuffer(code.sense, np.uint8)[codon_numbers(_CODONS)[:, 0]]
    return np.where(residues == np.arange(len(RESIDUES))[:, None], 0, -np.inf)


def _runs(example: Example, tracks: int) -> Positions:
    return runs_where((example.labels & tracks > 0) & (example.labels & ANY_FRAME == 0))


def _in_signals(example: Example) -> Flags:
    inside = np.zeros(len(example.bases), np.bool_)
    for kind, (before, after) in _SIGNALS.items():
        places = np.flatnonzero(example.is_true(kind))[:, None] + np.arange(before, after)
        inside[places.clip(0, len(inside) - 1)] = True
    return inside


def _free_codons(example: Example) -> Positions:
    """The first bases of the whole codons that lie outside the sites' signals."""
    places, free = _PLACES.take(example.labels), ~_in_signals(example)
    return np.flatnonzero((places[:-2] == 0) & (places[1:-1] == 1) & (places[2:] == 2) & free[:-2] & free[2:])


def _keeping_genes(example: Example, bases: Bases) -> Example:
    """Take the new bases, except in the signals of sites and where they would put a stop codon into a gene."""
    np.copyto(bases, example.bases, where=_in_signals(example) | (example.bases == N))
    sense, antisense = translate_frames(bases, example.code)
    broken = (sense == STOP_RESIDUE) & (example.labels & 1 << FRAME_SHIFT > 0)
    broken |= (antisense == STOP_RESIDUE) & (example.labels & track_bits("antisense_coding") > 0)
    restored = (np.flatnonzero(broken)[:, None] + np.arange(3)).ravel()
    bases[restored] = example.bases[restored]
    return example._replace(bases=bases)
