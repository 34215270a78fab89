"""From a genome to its genes, in order and with their sequences."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from splicezoo.decoder.decoding import Decoding, Structure
from splicezoo.decoder.events import find_events
from splicezoo.errors import SpliceZooError
from splicezoo.genome.bases import Bases, Flags, Float64s, Positions, decode
from splicezoo.genome.genes import MOSTLY_MASKED, Gene
from splicezoo.genome.hints import Hints
from splicezoo.genome.intervals import are_among, as_intervals
from splicezoo.genome.orfs import MIN_ORF
from splicezoo.scan.batches import lengthened
from splicezoo.scan.evidence import gene_evidence, logit_floors
from splicezoo.scan.hinted import placed_hints, supported_introns, with_hints
from splicezoo.scan.layout import Layout, Stretch
from splicezoo.scan.scanner import Scan, Scanner
from splicezoo.scan.sweep import Sweep
from splicezoo.tasks.settings import check_bounds
from splicezoo.tasks.suitability import gene_signals
from splicezoo.zoo.calibration import log_shares
from splicezoo.zoo.model import Model

MIN_CDS = 30
"""For a model with tracks. Without them, the least is `MIN_ORF`."""
MAX_SCANS = 16
_MAX_SHARED = 0.3
_LOCUS_TAG_PREFIX = re.compile("[A-Za-z][A-Za-z0-9]{2,11}")


@dataclass(frozen=True)
class GeneSettings:
    intron_len: tuple[int, int] | None = None
    skip_masked: bool = False
    prefix: str | None = None
    scans: int = 1

    def __post_init__(self) -> None:
        check_bounds(self.intron_len)
        if not 1 <= self.scans <= MAX_SCANS:
            raise SpliceZooError(f"scans must be from 1 to {MAX_SCANS}, not {self.scans}")
        if self.prefix is not None and not _LOCUS_TAG_PREFIX.fullmatch(self.prefix):
            raise SpliceZooError(
                f"the prefix {self.prefix!r} is not one that NCBI takes: 3 to 12 letters and digits, a letter first"
            )


class _Placed(NamedTuple):
    stretch: int
    minus: bool
    exons: Positions
    """On the contig, from 5' to 3'."""
    structure: Structure
    score: float
    cds: Bases
    supported: Flags
    """For each intron."""
    owned: bool
    wanted: bool
    touches: bool
    """Whether it lies wholly, and whether partly, in the regions to report."""
    runs_on: bool
    """Whether the right end of its stretch cuts it."""


class GeneFinding:
    """Iterate over it for the genes, in the genome's order. `counts` grows as they come."""

    def __init__(self, sweep: Sweep, settings: GeneSettings, hints: Hints) -> None:
        self.counts: Counter[str] = Counter()
        self.signals: Counter[str] = Counter()
        """Of how well the model suits the genome."""
        self._sweep, self._settings, self._task = sweep, settings, _FindGenes(hints, settings.scans)

    def __iter__(self) -> Iterator[Gene]:
        shortest, longest = self._settings.intron_len or (0, np.inf)
        for stretch, placed in self._owned():
            if not placed.wanted:
                self.counts.update(crossing=int(placed.touches))
                continue
            gene, exons = self._gene(stretch, placed), placed.structure.exons
            introns = (exons[1:, 0] - exons[:-1, 1]).tolist()
            if not all(shortest <= length <= longest for length in introns):
                self.counts.update(hidden_by_length=1)
            elif self._settings.skip_masked and gene.masked > MOSTLY_MASKED:
                self.counts.update(hidden_by_mask=1)
            else:
                self.counts.update(genes=1, exons=len(exons), partial=int(gene.partial), single=int(not introns))
                self.counts.update(supported_introns=gene.supported_introns or 0)
                yield gene

    def _owned(self) -> Iterator[tuple[Stretch, _Placed]]:
        for strands, batch in zip(self._sweep.run(self._task), self._sweep.batches, strict=True):
            by_stretch = defaultdict(list)
            for found, signals in strands:
                self.signals.update(signals)
                for placed in found:
                    by_stretch[placed.stretch].append(placed)
            for number in sorted(by_stretch):
                genes = _without_shadows(self._completed(batch[number], by_stretch[number]))
                for placed in sorted(genes, key=lambda one: (one.exons.min(), one.minus)):
                    if placed.owned:
                        yield batch[number], placed

    def _completed(self, stretch: Stretch, genes: list[_Placed]) -> list[_Placed]:
        """Where a long contig was cut inside a gene, the stretch is decoded again and further."""
        name = self._sweep.names[stretch.contig]
        length, regions = self._sweep.genome.lengths[name], self._sweep.regions
        while stretch.owned[1] < stretch.decoded[1] < length and any(one.owned and one.runs_on for one in genes):
            stretch = lengthened(stretch, length, regions[name] if regions else None)
            [((plus, _), (minus, _))] = self._sweep.run(self._task, again=[stretch])
            genes = plus + minus
        return genes

    def _gene(self, stretch: Stretch, placed: _Placed) -> Gene:
        seqid, exons = self._sweep.names[stretch.contig], list(map(tuple, placed.exons.tolist()))
        ends, masked = placed.structure[1:4], self._sweep.genome.masked_share(seqid, exons)
        protein = self._sweep.model.design.code.translate(placed.cds).removesuffix("*")
        supported, weakest = int(placed.supported.sum()) if self._task.hints else None, None
        if len(exons) > 1:
            number = np.lexsort([placed.structure.intron_posteriors, placed.supported])[0]
            (_, start), (end, _) = sorted(exons[number : number + 2])
            weakest = start, end
        place = self._name(stretch.contig, placed), seqid, "+-"[placed.minus], exons
        return Gene(*place, *ends, placed.score, masked, decode(placed.cds), protein, supported, weakest)

    def _name(self, contig: int, placed: _Placed) -> str:
        """It tells the gene's place, so no filter, region or other gene changes it."""
        digits, prefix = len(str(self._sweep.genome.lengths[self._sweep.names[contig]])), self._settings.prefix
        return f"{prefix + '_' if prefix else 'g'}{contig + 1}{'pm'[placed.minus]}{placed.exons.min() + 1:0{digits}}"


@dataclass(frozen=True)
class _FindGenes:
    hints: Hints
    scans: int

    def scan(self, layout: Layout, model: Model, scanner: Scanner) -> Scan:
        return replace(scanner, scans=self.scans).scan(layout, logit_floors(model.card.calibration))

    def decode(self, scan: Scan, model: Model) -> tuple[list[_Placed], Counter[str]]:
        calibration, layout = model.card.calibration, scan.layout
        hints = placed_hints(self.hints, layout)
        evidence = with_hints(gene_evidence(scan, calibration, model.design.code), hints)
        decoding = Decoding(find_events(evidence), calibration.gene_decoder, calibration.intron_lengths)
        genes = reportable(decoding, has_tracks=scan.tracks is not None)
        starts, ends = np.array([(one.exons[0, 0], one.exons[-1, 1]) for one in genes], np.int64).reshape(-1, 2).T
        stretches = layout.stretch_at(starts)
        touched = np.searchsorted(layout.wanted[:, 1], starts, "right") < np.searchsorted(layout.wanted[:, 0], ends)
        # A gene that a gap cuts is followed by another stretch of the evidence inside the same one of the layout.
        pieces = np.searchsorted(evidence.starts, starts, "right") - 1
        right = (evidence.starts, 0) if layout.minus else (evidence.ends, 1)
        at_edge = right[0][pieces] == layout.decoded[stretches, right[1]]
        facts = (stretches, calibration.gene_probabilities(gene_features(genes)), layout.owns(starts, ends))
        introns = np.concatenate([as_intervals([]), *(gene.introns for gene in genes)])
        lasts = np.cumsum([len(gene.exons) - 1 for gene in genes], dtype=np.int64)
        support = np.split(are_among(introns[:, 0], introns[:, 1], supported_introns(hints)), lasts)[:-1]
        found = []
        for gene, supported, stretch, score, owned, wanted, touches, edge in zip(
            genes,
            support,
            *(column.tolist() for column in (*facts, layout.wants(starts, ends), touched, at_edge)),
            strict=True,
        ):
            cds = gene.cds(layout.bases)
            exons = np.sort(layout.to_contigs(gene.exons)[1], axis=1)
            runs_on = edge and not (gene.has_start if layout.minus else gene.has_stop)
            found.append(
                _Placed(stretch, layout.minus, exons, gene, score, cds, supported, owned, wanted, touches, runs_on)
            )
        return found, gene_signals(evidence, genes, facts[1])


def reportable(decoding: Decoding, has_tracks: bool) -> list[Structure]:
    shortest = MIN_CDS if has_tracks else MIN_ORF
    return [_trimmed(gene) for gene in decoding.genes() if gene.size - gene.phase >= shortest]


def _trimmed(gene: Structure) -> Structure:
    """A contig's start may leave an exon less than a codon long. Other programs then lose the frame."""
    if (size := int(gene.exons[0, 1] - gene.exons[0, 0])) >= 3:
        return gene
    return gene._replace(
        exons=gene.exons[1:], phase=(gene.phase - size) % 3, intron_posteriors=gene.intron_posteriors[1:]
    )


def gene_features(genes: list[Structure]) -> list[Float64s]:
    """The `GENE_FEATURES` of each."""
    facts = [(one.posterior, one.support, len(one.exons), one.size) for one in genes]
    posterior, support, exons, length = np.array(facts, np.float64).reshape(-1, 4).T
    return [*log_shares(posterior), log_shares(support)[0], np.log(exons), np.log(length / 1000)]


def _without_shadows(genes: list[_Placed]) -> list[_Placed]:
    """The strands are decoded apart, and the other strand of a gene often has a long open frame too."""
    origin = min((int(gene.exons.min()) for gene in genes), default=0)
    coding = np.zeros(max((int(gene.exons.max()) for gene in genes), default=0) - origin, np.bool_)
    kept = []
    for gene in sorted(genes, key=lambda one: (-len(one.cds) * one.structure.support, one.minus)):
        exons = [coding[start - origin : end - origin] for start, end in gene.exons.tolist()]
        if sum(map(np.count_nonzero, exons)) <= _MAX_SHARED * len(gene.cds):
            kept.append(gene)
            for exon in exons:
                exon.fill(True)
    return kept
