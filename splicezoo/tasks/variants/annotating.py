"""Scoring the alleles of a VCF, a batch of records at a time."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from splicezoo.errors import SpliceZooError
from splicezoo.files import PathLike
from splicezoo.genome.bases import Float64s, N, encode
from splicezoo.genome.changes import MAX_CHANGE, Change, normalised
from splicezoo.genome.genome import Genome
from splicezoo.genome.loci import Loci, Locus
from splicezoo.genome.names import NameMatcher, no_name_in_common
from splicezoo.genome.splicing import ChangedSite, Consequence, spliced_exons
from splicezoo.genome.transcripts import Span, Transcript
from splicezoo.io.vcf import Record
from splicezoo.progress import Progress
from splicezoo.tasks.variants.annotated_sites import masked, with_annotated_losses
from splicezoo.tasks.variants.consequences import consequence_of
from splicezoo.tasks.variants.effects import Effect, bases_near, effect_of, query_for
from splicezoo.tasks.variants.haplotypes import Query
from splicezoo.tasks.variants.limits import MAX_DISTANCE, MIN_EFFECT, REACH
from splicezoo.tasks.variants.new_stops import with_new_stop
from splicezoo.tasks.variants.pairing import paired_sites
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
_MARGIN = 100
"""The bases that a picture shows around what changes."""


class Outcome(NamedTuple):
    """Of one allele in one gene: an effect, or the reason why there is none."""

    alt: str
    locus: Locus | None = None
    effect: Effect | None = None
    reason: str | None = None
    change: Change | None = None
    consequence: Consequence | None = None


class _Allele(NamedTuple):
    """One that can be scored, in one gene."""

    alt: str
    locus: Locus
    query: Query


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
            scored = iter(self._outcomes([one for some in alleles for one in some if isinstance(one, _Allele)]))
            for record, some in zip(batch, alleles, strict=True):
                outcomes = [next(scored) if isinstance(one, _Allele) else one for one in some]
                self.counts.update(["records", *{one.alt: one.reason or "scored" for one in outcomes}.values()])
                yield record, outcomes
            self._progress.advance(len(batch))
        self._check_assembly(path, finished=True)

    def close_up(self, change: Change, locus: Locus, consequence: Consequence | None) -> tuple[Span, list[ChangedSite]]:
        """The span that a picture shows, and its sites. It takes in the exons that change, if they are not too far."""
        start, end = change.start, change.start + change.size
        ends = [start - self._distance, end + self._distance]
        if consequence and consequence.exons:
            ends += {*chain(*consequence.exons)} ^ {*chain(*spliced_exons(consequence.transcript))}
        first = max(min(ends) - _MARGIN, start - MAX_DISTANCE - _MARGIN, 0)
        last = min(max(ends) + _MARGIN, end + MAX_DISTANCE + _MARGIN, self._genome.lengths[change.seqid])
        inner = query_for(change, locus.minus, self._distance)
        outer = Query(change, locus.minus, min(first, inner.first), max(last, inner.last))
        answers = self._answers([inner, outer])
        sites = paired_sites(outer, _overlaid(outer, answers[outer], inner, answers[inner]))
        return (first, last), [site for site in sites if first <= site.offset <= last]

    def _outcomes(self, alleles: list[_Allele]) -> list[Outcome]:
        """The few alleles that may change a transcript are scored again further out, where its new sites may lie."""
        answers = self._answers(one.query for one in alleles)
        outcomes = [self._outcome(one, answers[one.query]) for one in alleles]
        further = {
            number: query_for(one.query.change, one.query.minus, self._distance + REACH)
            for number, (one, outcome) in enumerate(zip(alleles, outcomes, strict=True))
            if outcome.consequence and outcome.effect and max(outcome.effect.scores) >= MIN_EFFECT
        }
        wider = self._answers(further.values())
        for number, query in further.items():
            _, locus, inner = alleles[number]
            answer = _overlaid(query, wider[query], inner, answers[inner])
            sites, change = self._changed_sites(query, answer, locus), query.change
            consequence = consequence_of(change, _isoforms(locus, change), sites, self._near(change))
            consequence = with_new_stop(consequence, change, self._genome, self._sites.code)
            outcomes[number] = outcomes[number]._replace(consequence=consequence)
        return outcomes

    def _answers(self, queries: Iterable[Query]) -> dict[Query, Float64s]:
        asked = list(dict.fromkeys(queries))
        return dict(zip(asked, self._sites.around(asked), strict=True))

    def _outcome(self, allele: _Allele, answer: Float64s) -> Outcome:
        alt, locus, query = allele
        effect = effect_of(self._changed_sites(query, answer, locus), query.minus, self._near(query.change))
        isoforms = _isoforms(locus, query.change)
        return Outcome(
            alt, locus, effect, None, query.change, Consequence("no_change", isoforms[0]) if isoforms else None
        )

    def _changed_sites(self, query: Query, answer: Float64s, locus: Locus) -> list[ChangedSite]:
        sites = paired_sites(query, answer)
        if not self._sites.is_raw:
            sites = with_annotated_losses(sites, query, locus, self._genome)
        return masked(sites, query, locus) if self._mask else sites

    def _near(self, change: Change) -> range:
        return bases_near(change, self._distance, self._genome.lengths[change.seqid])

    def _alleles(self, record: Record, path: PathLike) -> Iterator[_Allele | Outcome]:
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
                yield Outcome(alt, reason=reason)
                continue
            change = normalised(self._genome, seqid, start, ref, encode(alt))
            loci = self._loci.at(seqid, change.start, change.end + change.slack) if self._loci else _BOTH_STRANDS
            if change.size > MAX_CHANGE or not loci:
                yield Outcome(alt, reason="too_long" if loci else "no_gene")
            else:
                yield from (_Allele(alt, locus, query_for(change, locus.minus, self._distance)) for locus in loci)

    def _check_assembly(self, path: PathLike, finished: bool) -> None:
        if self._placed >= _ENOUGH_TO_TELL and self._mismatched > self._placed / 2:
            raise SpliceZooError(
                f"{path}: {self._mismatched:,} of {self._placed:,} REF alleles disagree with the genome; "
                "is it for another assembly?"
            )
        if finished and self._unknown and not self._placed:
            raise no_name_in_common(path, self._unknown, self._genome)


def _overlaid(outer: Query, answer: Float64s, inner: Query, inner_answer: Float64s) -> Float64s:
    """A wider query meets the network's grid at another phase. Near the change, it must agree with the scores."""
    answer = answer.copy()
    answer[..., inner.first - outer.first : inner.last - outer.first + 1] = inner_answer
    return answer


def _isoforms(locus: Locus, change: Change) -> list[Transcript]:
    return locus.isoforms_at(change.start, change.end + change.slack)


def _fault(ref: str, alt: str) -> str | None:
    if alt in ("", ".", "*") or encode(alt).tobytes() == encode(ref).tobytes():
        return "no_alt"
    if not alt.isalpha():
        return "symbolic"
    return "unknown_base" if encode(alt).max() >= N else None
