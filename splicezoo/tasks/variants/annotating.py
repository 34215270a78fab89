"""Scoring the alleles of a VCF, a batch of records at a time."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from splicezoo.errors import SpliceZooError
from splicezoo.files import PathLike
from splicezoo.genome.bases import Float64s, N, encode
from splicezoo.genome.changes import MAX_CHANGE, normalised
from splicezoo.genome.genome import Genome
from splicezoo.genome.loci import Loci, Locus
from splicezoo.genome.names import NameMatcher, no_name_in_common
from splicezoo.io.vcf import Record
from splicezoo.progress import Progress
from splicezoo.tasks.variants.effects import Effect, effect_of, query_for
from splicezoo.tasks.variants.haplotypes import Query
from splicezoo.tasks.variants.probabilities import SiteProbabilities

REASONS = {
    "no_alt": "ALT is . or *, or equals REF",
    "symbolic": "ALT is symbolic or a breakend",
    "unknown_base": "ALT has a letter other than A, C, G and T",
    "too_long": f"the change, or the repeat that it lies in, spans more than {MAX_CHANGE:,} nt",
    "unknown_contig": "the genome has no such sequence",
    "ref_mismatch": "REF is not what the genome has there",
    "no_gene": "it lies in no annotated gene",
}
_BATCH_BASES = 2_000_000
_BOTH_STRANDS = [Locus("+", False, {}), Locus("-", True, {})]
_ENOUGH_TO_TELL = 10


class Outcome(NamedTuple):
    """Of one allele in one gene: an effect, or the reason why there is none."""

    alt: str
    locus: Locus | None = None
    effect: Effect | None = None
    reason: str | None = None


class Annotator:
    def __init__(
        self, genome: Genome, sites: SiteProbabilities, loci: Loci | None, distance: int, mask: bool, progress: Progress
    ) -> None:
        self.counts: Counter[str] = Counter()
        """Of records, of alleles that are scored, and of the others by reason."""
        self._genome, self._sites, self._loci, self._distance, self._mask = genome, sites, loci, distance, mask
        self._names, self._progress = NameMatcher(genome), progress
        self._unknown: dict[str, None] = {}
        self._placed = self._mismatched = 0

    def annotate(self, records: Iterable[Record], path: PathLike) -> Iterator[tuple[Record, list[Outcome]]]:
        """In their order. A VCF for another assembly is refused as soon as that is clear."""
        records, size = iter(records), _BATCH_BASES // (1_000 + 2 * self._distance)
        self._progress.start("Scoring records", None)
        while batch := list(islice(records, size)):
            alleles = [list(self._alleles(record, path)) for record in batch]
            self._check_assembly(path, finished=len(batch) < size)
            asked = dict.fromkeys(query for some in alleles for _, query in some if query)
            answers = dict(zip(asked, self._sites.around(list(asked)), strict=True))
            for record, some in zip(batch, alleles, strict=True):
                outcomes = [self._answered(one, query, answers[query]) if query else one for one, query in some]
                self.counts.update(["records", *{one.alt: one.reason or "scored" for one in outcomes}.values()])
                yield record, outcomes
            self._progress.advance(len(batch))
        self._check_assembly(path, finished=True)

    def _answered(self, outcome: Outcome, query: Query, answer: Float64s) -> Outcome:
        annotated = outcome.locus.sites if outcome.locus and self._mask else None
        length = self._genome.lengths[query.change.seqid]
        return outcome._replace(effect=effect_of(query, answer, self._distance, length, annotated))

    def _alleles(self, record: Record, path: PathLike) -> Iterator[tuple[Outcome, Query | None]]:
        seqid, start, ref = self._names.contig(record.chrom, path, self._progress), record.pos - 1, encode(record.ref)
        problem = None
        if seqid is None:
            problem = "unknown_contig"
            if len(self._unknown) < 4:
                self._unknown[record.chrom] = None
        else:
            inside = start >= 0 and start + len(ref) <= self._genome.lengths[seqid]
            if not (inside and np.array_equal(self._genome.fetch(seqid, start, start + len(ref)), ref)):
                problem = "ref_mismatch"
            # Callers of structural variants write N for REF, which says nothing about the assembly.
            self._placed, self._mismatched = self._placed + 1, self._mismatched + bool(problem and ref.max() < N)
        for alt in record.alts:
            fault = _fault(record.ref, alt)
            if (reason := fault if fault == "symbolic" and seqid else problem or fault) or seqid is None:
                yield Outcome(alt, reason=reason), None
                continue
            change = normalised(self._genome, seqid, start, ref, encode(alt))
            loci = self._loci.at(seqid, change.start, change.end + change.slack) if self._loci else _BOTH_STRANDS
            if change.size > MAX_CHANGE or not loci:
                yield Outcome(alt, reason="too_long" if loci else "no_gene"), None
            else:
                yield from ((Outcome(alt, locus), query_for(change, locus.minus, self._distance)) for locus in loci)

    def _check_assembly(self, path: PathLike, finished: bool) -> None:
        if self._placed >= _ENOUGH_TO_TELL and self._mismatched > self._placed / 2:
            raise SpliceZooError(
                f"{path}: {self._mismatched:,} of {self._placed:,} REF alleles disagree with the genome; "
                "is it for another assembly?"
            )
        if finished and self._unknown and not self._placed:
            raise no_name_in_common(path, self._unknown, self._genome)


def _fault(ref: str, alt: str) -> str | None:
    if alt in ("", ".", "*") or encode(alt).tobytes() == encode(ref).tobytes():
        return "no_alt"
    if not alt.isalpha():
        return "symbolic"
    return "unknown_base" if encode(alt).max() >= N else None
