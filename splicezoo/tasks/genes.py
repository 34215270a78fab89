"""From a genome to its genes, in order and with their sequences."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from splicezoo.decoder.decoding import Decoding, Structure
from splicezoo.decoder.events import find_events
from splicezoo.genome.bases import Bases, Float64s, Positions, decode
from splicezoo.genome.genes import Gene
from splicezoo.genome.orfs import MIN_ORF
from splicezoo.scan.batches import lengthened
from splicezoo.scan.evidence import gene_evidence, logit_floors
from splicezoo.scan.layout import Layout, Stretch
from splicezoo.scan.scanner import Scan, Scanner
from splicezoo.scan.sweep import Sweep
from splicezoo.tasks.settings import check_bounds
from splicezoo.zoo.calibration import log_shares
from splicezoo.zoo.model import Model

MIN_CDS = 30
"""For a model with tracks. Without them, the least is `MIN_ORF`."""
_MAX_SHARED = 0.3
_MOSTLY = 0.5


@dataclass(frozen=True)
class GeneSettings:
    intron_len: tuple[int, int] | None = None
    skip_masked: bool = False

    def __post_init__(self) -> None:
        check_bounds(self.intron_len)


class _Placed(NamedTuple):
    stretch: int
    minus: bool
    exons: Positions
    """On the contig, from 5' to 3'."""
    structure: Structure
    score: float
    cds: Bases
    owned: bool
    wanted: bool
    touches: bool
    """Whether it lies wholly, and whether partly, in the regions to report."""
    runs_on: bool
    """Whether the right end of its stretch cuts it."""


class GeneFinding:
    """Iterate over it for the genes, in the genome's order. `counts` grows as they come."""

    def __init__(self, sweep: Sweep, settings: GeneSettings) -> None:
        self.counts: Counter[str] = Counter()
        self._sweep, self._settings = sweep, settings

    def __iter__(self) -> Iterator[Gene]:
        shortest, longest = self._settings.intron_len or (0, np.inf)
        number = 0
        for stretch, placed in self._owned():
            if not placed.wanted:
                self.counts.update(crossing=int(placed.touches))
                continue
            number += 1  # a gene keeps its name whatever the filters
            gene, exons = self._gene(stretch, placed, f"g{number}"), placed.structure.exons
            introns = (exons[1:, 0] - exons[:-1, 1]).tolist()
            if not all(shortest <= length <= longest for length in introns):
                self.counts.update(hidden_by_length=1)
            elif self._settings.skip_masked and gene.masked > _MOSTLY:
                self.counts.update(hidden_by_mask=1)
            else:
                self.counts.update(genes=1, exons=len(exons), partial=int(gene.partial), single=int(not introns))
                yield gene

    def _owned(self) -> Iterator[tuple[Stretch, _Placed]]:
        for (plus, minus), batch in zip(self._sweep.run(_FindGenes()), self._sweep.batches, strict=True):
            by_stretch = defaultdict(list)
            for placed in plus + minus:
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
            [(plus, minus)] = self._sweep.run(_FindGenes(), again=[stretch])
            genes = plus + minus
        return genes

    def _gene(self, stretch: Stretch, placed: _Placed, name: str) -> Gene:
        seqid, exons = self._sweep.names[stretch.contig], list(map(tuple, placed.exons.tolist()))
        ends, masked = placed.structure[1:4], self._sweep.genome.masked_share(seqid, exons)
        protein = self._sweep.model.design.code.translate(placed.cds).removesuffix("*")
        return Gene(name, seqid, "+-"[placed.minus], exons, *ends, placed.score, masked, decode(placed.cds), protein)


class _FindGenes:
    def scan(self, layout: Layout, model: Model, scanner: Scanner) -> Scan:
        return scanner.scan(layout, logit_floors(model.card.calibration))

    def decode(self, scan: Scan, model: Model) -> list[_Placed]:
        calibration, layout = model.card.calibration, scan.layout
        evidence = gene_evidence(scan, calibration, model.design.code)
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
        found = []
        for gene, stretch, score, owned, wanted, touches, edge in zip(
            genes, *(column.tolist() for column in (*facts, layout.wants(starts, ends), touched, at_edge)), strict=True
        ):
            cds = np.concatenate([layout.bases[start:end] for start, end in gene.exons.tolist()])[gene.phase :]
            exons = np.sort(layout.to_contigs(gene.exons)[1], axis=1)
            runs_on = edge and not (gene.has_start if layout.minus else gene.has_stop)
            found.append(_Placed(stretch, layout.minus, exons, gene, score, cds, owned, wanted, touches, runs_on))
        return found


def reportable(decoding: Decoding, has_tracks: bool) -> list[Structure]:
    shortest = MIN_CDS if has_tracks else MIN_ORF
    return [gene for gene in decoding.genes() if np.diff(gene.exons).sum() - gene.phase >= shortest]


def gene_features(genes: list[Structure]) -> list[Float64s]:
    """The `GENE_FEATURES` of each."""
    facts = [(one.posterior, one.support, len(one.exons), np.diff(one.exons).sum()) for one in genes]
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
