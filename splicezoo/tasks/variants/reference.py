"""The probabilities of the reference's sites, exactly as `predict` gives them, for wherever variants need them."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from splicezoo.genome.bases import Floats
from splicezoo.genome.candidates import SPLICE_KINDS
from splicezoo.genome.genome import Genome
from splicezoo.genome.intervals import as_intervals, merge
from splicezoo.scan.batches import batches
from splicezoo.scan.evidence import site_evidence
from splicezoo.scan.layout import Layout
from splicezoo.scan.scanner import Scanner
from splicezoo.tasks.probabilities import Rated, rate
from splicezoo.zoo.model import Model

PAGE = 8_192
"""Sites are remembered in pages of this many junctions."""
_MAX_PAGES = 8_192


class Page(NamedTuple):
    seqid: str
    minus: bool
    number: int


class ReferenceSites:
    def __init__(self, genome: Genome, model: Model, scanner: Scanner) -> None:
        self._genome, self._model, self._scanner = genome, model, scanner
        self._pages: dict[Page, list[tuple[NDArray[np.int16], Floats]]] = {}

    def load(self, pages: Iterable[Page]) -> None:
        """Scan the missing pages together, and forget those that have not been needed for the longest."""
        missing = defaultdict(lambda: defaultdict(list))  # type: ignore[var-annotated]
        for page in (wanted := dict.fromkeys(pages)):
            if page not in self._pages:
                missing[page.minus][page.seqid].append(page.number)
            self._pages[page] = self._pages.pop(page, [])
        for page in list(self._pages)[: max(len(self._pages) - max(_MAX_PAGES, len(wanted)), 0)]:
            del self._pages[page]
        for minus, numbers in missing.items():
            self._scan(minus, numbers)

    def __getitem__(self, page: Page) -> list[tuple[NDArray[np.int16], Floats]]:
        """For donors and for acceptors: the offsets from the page's start, in order, and the probabilities."""
        return self._pages[page]

    def _scan(self, minus: bool, numbers: dict[str, list[int]]) -> None:
        model, names, calibration = self._model, list(numbers), self._model.card.calibration
        lengths = {name: self._genome.lengths[name] for name in names}
        regions = {
            name: merge(as_intervals([(n * PAGE, (n + 1) * PAGE) for n in some]).clip(max=lengths[name]))
            for name, some in numbers.items()
        }
        for batch in batches(lengths, regions):
            layout = Layout.of(batch, [self._genome.fetch(names[one.contig], *one.read) for one in batch], minus)
            rated = rate(site_evidence(self._scanner.scan(layout), calibration, model.design.code), calibration)
            for row, (contig, _, _, (first, last), _) in enumerate(batch):
                name = names[contig]
                for number in numbers[name]:
                    if first <= min(number * PAGE, lengths[name] - 1) < last:
                        self._pages[Page(name, minus, number)] = _sites_of(number, rated, layout, row)


def _sites_of(page: int, rated: Rated, layout: Layout, stretch: int) -> list[tuple[NDArray[np.int16], Floats]]:
    ends = np.sort(layout.from_contig(stretch, np.array([page * PAGE, (page + 1) * PAGE - 1])))
    ends, step = ends.clip(*layout.decoded[stretch]), -1 if layout.minus else 1
    found = []
    for positions, probabilities in map(rated.sites.__getitem__, SPLICE_KINDS):
        own = slice(*np.searchsorted(positions, ends + np.array([0, 1])))
        offsets = layout.to_contigs(positions[own])[1] - page * PAGE
        found.append((offsets[::step].astype(np.int16), probabilities[own][::step].astype(np.float32)))
    return found
