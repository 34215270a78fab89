"""The probabilities of the sites around changes.

Decoding a changed sequence would blame a frameshift on splicing. So only the reference is decoded, as by `predict`,
and a change moves a site's log odds by as much as it moves the network's own. For the same reason a network is shown
the reference's reading frames with either sequence, or none if it has learned to do without.

A model with a second network for variants gives the mean of the two networks' log odds instead. The decoder is sure
of a weak site that its gene needs, and so hides how little it takes to lose that site.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from splicezoo.genome.bases import Float64s, Floats, reverse_complement
from splicezoo.genome.candidates import DONOR
from splicezoo.genome.genome import Genome
from splicezoo.scan.minor_sites import has_minor_signal
from splicezoo.scan.scanner import Scanner
from splicezoo.tasks.variants.haplotypes import MINOR_FLANK, NO_SITE, Network, Query, log_odds_around, minor_signals
from splicezoo.tasks.variants.reference import PAGE, Page, ReferenceSites
from splicezoo.zoo.calibration import sigmoid
from splicezoo.zoo.model import Model, open_model_file
from splicezoo.zoo.scoring import Scorer

_NEGLIGIBLE = -10.0
"""Where no site reaches these log odds, with the change or without it, every score rounds to zero without a scan."""
_PLAUSIBLE, _PHASES = -5.0, 5
"""Where a site reaches these log odds, the noise of the grid matters, so it is averaged over that many phases."""
_SECOND_SHARES = (-9.0, -6.0), (0.0, 0.5)
"""The second network's share of the mean rises with the first's log odds, so that it need not score hopeless sites."""


class SiteProbabilities:
    def __init__(self, genome: Genome, model: Model, scanner: Scanner, precise: Callable[[Model], Scorer]) -> None:
        """`scanner` rates the reference, and the `precise` scorer of a model tells what a change does."""

        def network(own: Model) -> Network:
            scorer = precise(own).with_design(frames_hidden=own.card.frameless > 0)
            return Network(replace(scanner, scorer=scorer), own.card.calibration)

        self._genome, self._reference = genome, ReferenceSites(genome, model, scanner)
        self._network = network(model)
        self._second = network(open_model_file(model.variant_network)) if model.variant_network else None
        self.code = model.design.code
        self.is_raw = model.card.calibration.is_raw
        """Whether the network's probabilities are given as they are."""

    def around(self, queries: Sequence[Query], weak_sites: bool = False) -> list[Float64s]:
        """Arranged as by `log_odds_around`. With `weak_sites`, even negligible probabilities are exact."""
        answers = self._log_odds(queries)
        if self.is_raw:
            return [sigmoid(answer) for answer in answers]
        needs = [
            self._pages(query) if weak_sites or self._needs_scan(query, answer) else []
            for query, answer in zip(queries, answers, strict=True)
        ]
        self._reference.load(page for pages in needs for page in pages)
        for query, answer, pages in zip(queries, answers, needs, strict=True):
            for page in pages:
                self._anchor(query, answer, page)
        return [sigmoid(answer) for answer in answers]

    def _needs_scan(self, query: Query, answer: Float64s) -> bool:
        if answer.max() <= _NEGLIGIBLE:
            return False
        if not self._second:
            return True
        bases = self._genome.padded(query.change.seqid, query.first - MINOR_FLANK, query.last + MINOR_FLANK)
        return has_minor_signal(reverse_complement(bases) if query.minus else bases)

    def _anchor(self, query: Query, answer: Float64s, page: Page) -> None:
        """Give the reference's sites their probabilities. With a second network, only AT-AC sites need that."""
        first = query.first - page.number * PAGE
        for kind, (offsets, probabilities) in enumerate(self._reference[page]):
            near = slice(*np.searchsorted(offsets, [first, first + answer.shape[2]]))
            columns = offsets[near] - np.int64(first)
            is_minor = np.isclose(answer[0, kind, columns], NO_SITE)
            for column in columns[is_minor].tolist():
                answer[:, kind, column] = minor_signals(self._genome, query, DONOR + kind, query.first + column)
            tied = is_minor if self._second else slice(None)
            answer[:, kind, columns[tied]] = _anchored(answer[:, kind, columns[tied]], probabilities[near][tied])

    def _log_odds(self, queries: Sequence[Query]) -> list[Float64s]:
        answers = log_odds_around(self._genome, queries, self._network)

        def reaching(least: float) -> tuple[list[Query], list[Float64s]]:
            numbers = [number for number, answer in enumerate(answers) if answer.max() > least]
            return [queries[number] for number in numbers], [answers[number] for number in numbers]

        if (grid := self._network.scanner.scorer.design.geometry.grid) > 1:
            some, own = reaching(_PLAUSIBLE)
            shifts = [phase * (grid // _PHASES + 1) % grid for phase in range(1, _PHASES)]
            for answer, others in zip(own, log_odds_around(self._genome, some, self._network, shifts), strict=True):
                answer += (others - answer) * (1 - 1 / _PHASES)
        if self._second:
            some, own = reaching(hopeless := _SECOND_SHARES[0][0])
            seconds = log_odds_around(self._genome, some, self._second, only=[answer > hopeless for answer in own])
            for answer, second in zip(own, seconds, strict=True):
                answer += (second - answer) * np.interp(answer, *_SECOND_SHARES)
        return answers

    def _pages(self, query: Query) -> list[Page]:
        first, last = max(query.first, 0), min(query.last, self._genome.lengths[query.change.seqid])
        return [Page(query.change.seqid, query.minus, number) for number in range(first // PAGE, last // PAGE + 1)]


def _anchored(own: Float64s, reference: Floats) -> Float64s:
    """Shift the network's log odds so that the first row, which is the reference's, has these probabilities."""
    shares = reference.astype(np.float64).clip(1e-20, 1 - 1e-9)
    return np.where(own > NO_SITE / 2, own - own[0] + np.log(shares / (1 - shares)), own)
