"""Which of a strand's rated sites and introns are reported."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from splicezoo.genome.bases import Flags
from splicezoo.genome.candidates import ACCEPTOR, DONOR, MOTIF_LEAD
from splicezoo.scan.layout import Layout
from splicezoo.tasks.consistent import best_consistent_set
from splicezoo.tasks.probabilities import Rated, RatedIntrons, RatedSites
from splicezoo.tasks.settings import Settings


class Selected(NamedTuple):
    sites: dict[int, RatedSites]
    introns: RatedIntrons
    alternative: Flags
    counts: Counter[str]


def select(rated: Rated, layout: Layout, settings: Settings) -> Selected:
    """Filters come after the consistent set is chosen, so none can bring up an intron that lost to a better one."""
    donors, acceptors, probabilities = rated.introns
    best = best_consistent_set(rated.introns)
    inside = layout.wants(donors, acceptors) & (best | settings.alternatives)
    likely = inside & (probabilities >= settings.min_score)
    shortest, longest = settings.intron_len or (0, np.inf)
    kept = likely & (acceptors - donors >= shortest) & (acceptors - donors <= longest)
    sites = {}
    for kind, ends in ((DONOR, donors[kept]), (ACCEPTOR, acceptors[kept])):
        positions, scores = rated.sites[kind]
        chosen = np.zeros(len(positions), np.bool_) if settings.intron_len else scores >= settings.min_score
        starts = positions - MOTIF_LEAD[kind]
        chosen[chosen] = layout.wants(starts[chosen], starts[chosen] + 2)
        chosen[np.searchsorted(positions, ends)] = True
        chosen[chosen] = layout.owns(starts[chosen], starts[chosen] + 2)
        sites[kind] = RatedSites(positions[chosen], scores[chosen])
    own = layout.owns(donors, acceptors)
    counts = Counter(
        donors=len(sites[DONOR].positions),
        acceptors=len(sites[ACCEPTOR].positions),
        introns=int((own & kept).sum()),
        hidden_by_length=int((own & likely & ~kept).sum()),
        hidden_by_score=int((own & inside & ~likely).sum()),
    )
    kept &= own
    return Selected(sites, RatedIntrons(donors[kept], acceptors[kept], probabilities[kept]), ~best[kept], counts)
