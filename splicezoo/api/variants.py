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
from splicezoo.io.variant_effects import FIELDS, TABLE_COLUMNS, VARIANT_FORMATS, table_rows
from splicezoo.io.vcf import Record, read_vcf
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


class VariantStream(Stream):
    reasons = REASONS
    """What each reason for skipping an allele means."""

    def __init__(
        self,
        genome: GenomeSource,
        vcf: PathLike,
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
        self._vcf, self._annotation, self._distance, self._mask = vcf, annotation, distance, mask

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (dict(zip(TABLE_COLUMNS, row, strict=True)) for row in self._rows())

    @checked
    def write(self, output: PathLike, format: str | None = None, *, force: bool = False) -> None:
        """Write what `splicezoo variants` does."""
        self._claim([target := Output(output, force)], self._vcf, self._annotation)
        lines = VARIANT_FORMATS[format_for(output, list(VARIANT_FORMATS), format)]
        with self._annotated(verbatim=True) as (header, records), write_text(target) as out:
            out.writelines(lines(header, records))

    def _rows(self) -> Iterator[list[Any]]:
        with self._annotated(verbatim=False) as (_, records):
            yield from table_rows(records)

    @contextmanager
    def _annotated(self, verbatim: bool) -> Iterator[tuple[list[str], Iterator[tuple[Record, list[Outcome]]]]]:
        """The first records are scored before anything is handed over, so that a wrong file writes nothing."""
        with self._genome() as genome, closing(lines_of(self._vcf, verbatim)) as lines:
            header, records = read_vcf(lines, self._vcf)
            loci = None
            if self._annotation:
                first = list(islice(records, _FEW_RECORDS))
                contigs = {record.chrom for record in first} if len(first) < _FEW_RECORDS else None
                records = chain(first, records)
                loci = Loci(read_transcripts_on(contigs, self._annotation, genome, self._progress, self._sources))
            with site_probabilities(genome, self.model, self._hardware) as sites:
                annotator = Annotator(genome, sites, loci, self._distance, self._mask, self._progress)
                self.counts, annotated = annotator.counts, annotator.annotate(records, self._vcf)
                yield header, chain(list(islice(annotated, 1)), annotated)


@checked
def stream_variants(
    genome: GenomeSource,
    vcf: PathLike,
    model: Model | PathLike = DEFAULT_MODEL,
    *,
    annotation: PathLike | None = None,
    source: Sources = None,
    distance: int = DEFAULT_DISTANCE,
    mask: bool = False,
    **keywords: Unpack[Running],
) -> VariantStream:
    """The rows of `score_variants` as they come, to iterate over or to `write`."""
    return VariantStream(genome, vcf, model, annotation, source, distance, mask, keywords)


@checked
def score_variants(
    genome: GenomeSource,
    vcf: PathLike,
    model: Model | PathLike = DEFAULT_MODEL,
    *,
    annotation: PathLike | None = None,
    source: Sources = None,
    distance: int = DEFAULT_DISTANCE,
    mask: bool = False,
    **keywords: Unpack[Running],
) -> "pd.DataFrame":
    """The table of `splicezoo variants --format tsv`: a row for each allele in each gene, or on each strand."""
    import pandas as pd

    rows = VariantStream(genome, vcf, model, annotation, source, distance, mask, keywords)._rows()
    table = pd.DataFrame(rows, columns=list(TABLE_COLUMNS))
    return table.astype({name: float if name.startswith("DS") else "Int64" for name in FIELDS})


@contextmanager
def site_probabilities(genome: Genome, model: Model, hardware: Hardware) -> Iterator[SiteProbabilities]:
    with scanning(model.runtime(hardware).scorer, model, hardware.threads) as scanner:
        yield SiteProbabilities(genome, model, scanner, model.runtime(hardware, precise=True).scorer)
