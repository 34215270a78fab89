"""The decoder against an enumeration of every structure."""

from collections import Counter
from itertools import combinations, pairwise

import numpy as np
import pytest

from splicezoo.genome.bases import decode, encode
from splicezoo.genome.candidates import ACCEPTOR, DONOR, find_candidates
from splicezoo.genome.orfs import STOP_CODONS
from splicezoo.genome.transcripts import MIN_INTRON
from splicezoo.prediction.consistent import best_consistent_set
from splicezoo.prediction.decode import Introns
from splicezoo.prediction.events import ENTER, LEAVE
from splicezoo.prediction.evidence import state_scores, track_evidence
from splicezoo.prediction.lattice import Lattice
from splicezoo.prediction.pack import Pack
from splicezoo.prediction.parse import IN_INTRON, MIN_POSTERIOR, OUTSIDE, best_structure
from splicezoo.prediction.scan import Candidates, Scan
from splicezoo.zoo.calibration import Calibration, IntronLengths, ParseWeights

LENGTHS = IntronLengths.learn(np.array([18, 25, 30, 60]))
WEIGHTS = ParseWeights(0.9, 0.8, 1.0, -0.5, -1.0, 0.1, 0.1)


def enumerate_structures(letters, donors, acceptors, per_base, coding):
    """Walk base by base, and return the posterior of each intron, and the introns of the best structure.

    None stands for beyond the contig.
    """
    end = len(letters)
    totals, best = Counter(), [(-np.inf, [])]

    def walk(at, frame, codon, score, introns, may_leave=True):
        if at == end:
            totals.update(dict.fromkeys([*introns, "all"], np.exp(score)))
            best[0] = max(best[0], (score, introns), key=lambda pair: pair[0])
            return
        if at in donors and may_leave:
            jump(at, frame, codon, score, introns)
        if frame == OUTSIDE and coding and letters[at : at + 3] == "ATG":
            step(at, at % 3, "", score + WEIGHTS.gene, introns)
        step(at, frame, codon, score, introns)

    def step(at, frame, codon, score, introns):
        score += per_base[at, frame]
        codon += letters[at]
        if frame != OUTSIDE and (at + 1) % 3 == frame:
            if codon in STOP_CODONS and len(introns) and introns[-1][1] > at - 2:
                return  # a stop codon made by splicing
            frame, codon = OUTSIDE if codon in STOP_CODONS else frame, ""
        walk(at + 1, frame, codon, score, introns)

    def jump(donor, frame, codon, score, introns):
        start = donor or 0
        for acceptor in [*acceptors, None]:
            stop = end if acceptor is None else acceptor
            whole = None not in (donor, acceptor)
            if stop - start < (MIN_INTRON if whole else 0):
                continue
            gain = WEIGHTS.site * (donors.get(donor, 0) + acceptors.get(acceptor, 0))
            gain += WEIGHTS.length * LENGTHS.scores[0 if whole else 1, stop - start]
            gain += per_base[start:stop, IN_INTRON].sum()
            gain += WEIGHTS.other_intron if frame == OUTSIDE else WEIGHTS.coding_intron
            onward = frame if frame == OUTSIDE else (frame + stop - start) % 3
            walk(stop, onward, codon, score + gain, [*introns, (donor, stop if acceptor else -1)], False)

    for frame in range(4) if coding else [OUTSIDE]:
        opening = 0 if frame == OUTSIDE else WEIGHTS.gene
        walk(0, frame, "", opening, [])
        jump(None, frame, "", opening, [])
    whole = [key for key in totals if key != "all" and key[0] is not None and key[1] > 0]
    return {intron: totals[intron] / totals["all"] for intron in whole}, best[0][1]


@pytest.mark.parametrize("coding", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_intron_posteriors_and_the_best_structure_match_enumeration(seed, coding):
    rng = np.random.default_rng(seed)
    letters = "CC" + "".join(rng.choice(["ATG", "TGT", "TAGT", "CAGA", "C", "AA", "TAA", "CC"], 30)) + "CCC"
    pack = Pack.of([encode("CAGGTCC"), encode(letters)], 3)
    origin = pack.starts[1]
    candidates = {}
    for kind in (DONOR, ACCEPTOR):
        offsets = np.sort(rng.permutation(find_candidates(encode(letters), kind))[:5])
        candidates[kind] = Candidates(offsets + origin, rng.normal(0, 1, len(offsets)).astype(np.float32))
    evidence = track_evidence(rng.dirichlet([80] * 6, len(pack.bases)).astype(np.float32)) if coding else None
    calibration = Calibration("test", [1, 1], [0, 0], LENGTHS, WEIGHTS)
    lattice = Lattice(Scan(pack, candidates, evidence, 1), calibration)
    _, donors, acceptors, shares = lattice.parse(calibration)
    offsets = (lattice.events.positions - origin).tolist()
    found = {(offsets[d], offsets[a]): share for d, a, share in zip(donors, acceptors, shares, strict=True)}

    per_base = state_scores(evidence[origin:], WEIGHTS) if coding else np.zeros((len(letters), 5))
    odds = [dict(zip((at - origin).tolist(), logits.tolist(), strict=True)) for at, logits in candidates.values()]
    expected, best = enumerate_structures(decode(pack.bases[origin:])[: len(letters)], *odds, per_base, coding)
    assert found
    for intron in found.keys() | expected.keys():
        assert found.get(intron, 0) == pytest.approx(expected.get(intron, 0), abs=MIN_POSTERIOR), intron
    used, _ = best_structure(lattice.events, lattice.log_odds, WEIGHTS, LENGTHS)
    sites = np.array(offsets)[used & np.isin(lattice.events.types, [LEAVE, ENTER])]
    assert sites.tolist() == [end for intron in best for end in intron if end not in (None, -1)]


@pytest.mark.parametrize("seed", range(20))
def test_the_consistent_set_is_the_best_of_all_subsets(seed):
    rng = np.random.default_rng(seed)
    acceptors = np.sort(rng.integers(10, 40, 9))
    introns = Introns(acceptors - rng.integers(1, 10, 9), acceptors, rng.random(9))

    def worth(subset):
        apart = all(introns.acceptors[a] < introns.donors[b] for a, b in pairwise(subset))
        return (introns.probabilities[list(subset)] ** 2).sum() if apart else -1

    best = max(worth(subset) for size in range(10) for subset in combinations(range(9), size))
    assert worth(np.flatnonzero(best_consistent_set(introns))) == pytest.approx(best)
