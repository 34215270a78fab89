"""Which of a strand's decoded sites and introns are reported."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from splicezoo.genome.bases import Flags, Positions
from splicezoo.genome.candidates import ACCEPTOR, DONOR, MOTIF_LEAD
from splicezoo.genome.intervals import contain
from splicezoo.prediction.consistent import best_consistent_set
from splicezoo.prediction.decode import Decoded, Introns, Sites
from splicezoo.prediction.settings import Settings


class Selected(NamedTuple):
    sites: dict[int, Sites]
    introns: Introns
    alternative: Flags
    counts: Counter[str]


def select(decoded: Decoded, wanted: Positions, settings: Settings) -> Selected:
    """Filters come after the consistent set is chosen, so none can bring up an intron that lost to a better one."""
    donors, acceptors, probabilities = decoded.introns
    best = best_consistent_set(decoded.introns)
    inside = contain(wanted, donors, acceptors) & (best | settings.alternatives)
    likely = inside & (probabilities >= settings.min_score)
    shortest, longest = settings.intron_len or (0, np.inf)
    kept = likely & (acceptors - donors >= shortest) & (acceptors - donors <= longest)
    sites = {}
    for kind, ends in ((DONOR, donors[kept]), (ACCEPTOR, acceptors[kept])):
        positions, scores = decoded.sites[kind]
        chosen = np.zeros(len(positions), np.bool_) if settings.intron_len else scores >= settings.min_score
        starts = positions[chosen] - MOTIF_LEAD[kind]
        chosen[chosen] = contain(wanted, starts, starts + 2)
        chosen[np.searchsorted(positions, ends)] = True
        sites[kind] = Sites(positions[chosen], scores[chosen])
    counts = Counter(
        donors=len(sites[DONOR].positions),
        acceptors=len(sites[ACCEPTOR].positions),
        introns=int(kept.sum()),
        hidden_by_length=int((likely & ~kept).sum()),
        hidden_by_score=int((inside & ~likely).sum()),
    )
    return Selected(sites, Introns(donors[kept], acceptors[kept], probabilities[kept]), ~best[kept], counts)
