"""What variants do to splice sites."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, Unpack

from splicezoo.api.arguments import checked
from splicezoo.api.settings import Running
from splicezoo.api.streams import Stream
from splicezoo.errors import SpliceZooError
from splicezoo.files import Output, PathLike, lines_of, write_text
from splicezoo.genome.genome import Genome
from splicezoo.genome.loci import Loci
from splicezoo.io.annotation import Sources, source_names
from splicezoo.io.annotation_excerpt import read_transcripts_on
from splicezoo.io.extensions import format_for
from splicezoo.io.fasta import GenomeSource
from splicezoo.io.pictures import check_picture
from splicezoo.io.variant_effects import COLUMN_TYPES, TABLE_COLUMNS, VARIANT_FORMATS, in_words, table_rows
from splicezoo.io.variant_names import Variants, records_or_path
from splicezoo.io.variant_plot import Panel, write_variant_plot
from splicezoo.io.vcf import Record, read_vcf
from splicezoo.progress import Progress
from splicezoo.scan.sweep import scanning
from splicezoo.tasks.variants.annotating import REASONS, Annotator, Outcome
from splicezoo.tasks.variants.limits import DEFAULT_DISTANCE, MAX_DISTANCE
from splicezoo.tasks.variants.probabilities import SiteProbabilities
from splicezoo.zoo.bundled import DEFAULT_MODEL
from splicezoo.zoo.engine import Hardware
from splicezoo.zoo.model import Model

if TYPE_CHECKING:
    import pandas as pd

_FEW_RECORDS = 1_000
"""A shorter VCF is read ahead, so that only its contigs' genes need be parsed."""
_FEW_NAMES = 20
"""If at most this many variants are given by name, each consequence is also described in a sentence."""


class VariantStream(Stream):
    reasons = REASONS
    """What each reason for skipping an allele means."""

    def __init__(
        self,
        genome: GenomeSource,
        vcf: Variants,
        model: Model | PathLike,
        annotation: PathLike | None,
        source: Sources,
        distance: int,
        mask: bool,
        keywords: Running,
    ) -> None:
        if not 0 <= distance <= MAX_DISTANCE:
            raise SpliceZooError(f"the distance is 0 to {MAX_DISTANCE:,} nt, not {distance}")
        self._sources = source_names(source)
        if (mask or self._sources) and not annotation:
            raise SpliceZooError(f"{'masking' if mask else 'a source'} needs an annotation")
        super().__init__(genome, model, keywords)
        self._annotation, self._distance, self._mask = annotation, distance, mask
        self._variants = records_or_path(vcf)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (dict(zip(TABLE_COLUMNS, row, strict=True)) for row in self._rows())

    @checked
    def write(
        self, output: PathLike, format: str | None = None, *, plot: PathLike | None = None, force: bool = False
    ) -> None:
        """Write what `splicezoo variants` does. A `plot` needs exactly one variant."""
        target, picture = Output(output, force), Output(plot, force) if plot else None
        self._claim([target, picture], None if isinstance(self._variants, list) else self._variants, self._annotation)
        lines = VARIANT_FORMATS[format_for(output, list(VARIANT_FORMATS), format)]
        if picture:
            check_picture(picture)
        with self._annotated(verbatim=True, picture=picture) as (header, records), write_text(target) as out:
            out.writelines(lines(header, records))

    def _rows(self) -> Iterator[list[Any]]:
        with self._annotated(verbatim=False) as (_, records):
            yield from table_rows(records)

    @contextmanager
    def _annotated(
        self, verbatim: bool, picture: Output | None = None
    ) -> Iterator[tuple[list[str], Iterator[tuple[Record, list[Outcome]]]]]:
        """The first records are scored before this yields, so that a wrong input file produces no output."""
        with self._genome() as genome, self._records(verbatim) as (origin, header, records):
            first = list(islice(records, _FEW_RECORDS))
            if picture and (len(first) != 1 or len(first[0].alts) > 1):
                raise SpliceZooError("a plot shows one variant with one ALT; name it, as in chr19-11102787-G-A")
            loci = None
            if self._annotation:
                contigs = {record.chrom for record in first} if len(first) < _FEW_RECORDS else None
                loci = Loci(read_transcripts_on(contigs, self._annotation, genome, self._progress, self._sources))
            with site_probabilities(genome, self.model, self._hardware, self._progress) as sites:
                annotator = Annotator(genome, sites, loci, self._distance, self._mask, self._progress)
                self.counts, annotated = annotator.counts, annotator.annotate(chain(first, records), origin)
                is_few = isinstance(self._variants, list) and len(first) <= _FEW_NAMES
                scored = list(islice(annotated, _FEW_NAMES if is_few else 1))
                if picture:
                    write_variant_plot([_panel(annotator, scored[0][0], one) for one in scored[0][1]], picture)
                if is_few:
                    self._tell(scored)
                yield header, chain(scored, annotated)

    @contextmanager
    def _records(self, verbatim: bool) -> Iterator[tuple[PathLike, list[str], Iterator[Record]]]:
        """Yield the input's name for messages, its header, and its records."""
        if isinstance(self._variants, list):
            yield "the input", [], iter(self._variants)
        else:
            with closing(lines_of(self._variants, verbatim)) as lines:
                yield self._variants, *read_vcf(lines, self._variants)

    def _tell(self, scored: list[tuple[Record, list[Outcome]]]) -> None:
        for record, outcomes in scored:
            for outcome in outcomes:
                if outcome.consequence:
                    self._progress.note(in_words(record, outcome))


def _panel(annotator: Annotator, record: Record, outcome: Outcome) -> Panel:
    if not (outcome.change and outcome.locus):
        raise SpliceZooError(f"the variant cannot be plotted: {REASONS[str(outcome.reason)]}")
    close_up = annotator.close_up(outcome.change, outcome.locus, outcome.consequence)
    return Panel(in_words(record, outcome), outcome.change, outcome.consequence, *close_up)


@checked
def stream_variants(
    genome: GenomeSource,
    vcf: Variants,
    model: Model | PathLike = DEFAULT_MODEL,
    *,
    annotation: PathLike | None = None,
    source: Sources = None,
    distance: int = DEFAULT_DISTANCE,
    mask: bool = False,
    **keywords: Unpack[Running],
) -> VariantStream:
    """Like `score_variants`, but return a stream to iterate over or to `write`, so that memory stays bounded."""
    return VariantStream(genome, vcf, model, annotation, source, distance, mask, keywords)


@checked
def score_variants(
    genome: GenomeSource,
    vcf: Variants,
    model: Model | PathLike = DEFAULT_MODEL,
    *,
    annotation: PathLike | None = None,
    source: Sources = None,
    distance: int = DEFAULT_DISTANCE,
    mask: bool = False,
    **keywords: Unpack[Running],
) -> pd.DataFrame:
    """The table of `splicezoo variants --format tsv`: a row for each allele in each gene, or on each strand.

    `vcf` is a file, a variant such as `chr19-11102787-G-A`, a list of those, or a table of CHROM, POS, REF and ALT.
    """
    import pandas as pd

    rows = VariantStream(genome, vcf, model, annotation, source, distance, mask, keywords)._rows()
    table = pd.DataFrame(rows, columns=list(TABLE_COLUMNS))
    return table.astype(COLUMN_TYPES)


@contextmanager
def site_probabilities(
    genome: Genome, model: Model, hardware: Hardware, progress: Progress
) -> Iterator[SiteProbabilities]:
    with scanning(model.runtime(hardware, progress=progress).scorer, model, hardware.threads) as scanner:
        yield SiteProbabilities(genome, model, scanner, lambda own: own.runtime(hardware, True, progress).scorer)
