"""Finding protein-coding genes."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from typing import IO, Unpack

from splicezoo.api.arguments import checked
from splicezoo.api.settings import Running
from splicezoo.api.streams import Stream
from splicezoo.files import Output, PathLike, write_text
from splicezoo.genome.genes import Gene
from splicezoo.genome.genome import Genome
from splicezoo.io.extensions import format_for
from splicezoo.io.fasta import GenomeSource
from splicezoo.io.gene_models import GENE_FORMATS, fasta_record
from splicezoo.tasks.genes import GeneFinding, GeneSettings
from splicezoo.zoo.bundled import DEFAULT_MODEL
from splicezoo.zoo.model import Model


class GeneStream(Stream):
    def __init__(
        self,
        genome: GenomeSource,
        model: Model | PathLike,
        settings: GeneSettings,
        regions: PathLike | None,
        keywords: Running,
    ) -> None:
        super().__init__(genome, model, keywords)
        self._settings, self._regions_path = settings, regions

    def __iter__(self) -> Iterator[Gene]:
        with self._genome() as genome:
            yield from self._finding(genome)

    @checked
    def write(
        self,
        output: PathLike,
        format: str | None = None,
        *,
        proteins: PathLike | None = None,
        cds: PathLike | None = None,
        force: bool = False,
    ) -> None:
        """Write what `splicezoo genes` does."""
        sequences = {field: Output(path, force) for field, path in (("protein", proteins), ("cds", cds)) if path}
        self._claim([target := Output(output, force), *sequences.values()], self._regions_path)
        lines_of = GENE_FORMATS[format_for(output, list(GENE_FORMATS), format)]
        for path in sequences.values():
            format_for(path, ["fasta"])
        with self._genome() as genome, ExitStack() as stack:
            finding = self._finding(genome)
            files = {field: stack.enter_context(write_text(path)) for field, path in sequences.items()}
            with write_text(target) as out:
                out.writelines(lines_of(_writing_sequences(finding, files), genome.lengths))

    def _finding(self, genome: Genome) -> GeneFinding:
        finding = GeneFinding(self._sweep(genome, self._regions(self._regions_path, genome)), self._settings)
        self.counts = finding.counts
        return finding


@checked
def stream_genes(
    genome: GenomeSource,
    model: Model | PathLike = DEFAULT_MODEL,
    *,
    intron_len: tuple[int, int] | None = None,
    skip_masked: bool = False,
    regions: PathLike | None = None,
    **keywords: Unpack[Running],
) -> GeneStream:
    """The genes of `find_genes` as they come, to iterate over or to `write`."""
    return GeneStream(genome, model, GeneSettings(intron_len, skip_masked), regions, keywords)


@checked
def find_genes(
    genome: GenomeSource,
    model: Model | PathLike = DEFAULT_MODEL,
    *,
    intron_len: tuple[int, int] | None = None,
    skip_masked: bool = False,
    regions: PathLike | None = None,
    **keywords: Unpack[Running],
) -> list[Gene]:
    """The protein-coding genes, with their exons and sequences."""
    return list(
        stream_genes(genome, model, intron_len=intron_len, skip_masked=skip_masked, regions=regions, **keywords)
    )


def _writing_sequences(genes: Iterable[Gene], files: Mapping[str, IO[str]]) -> Iterator[Gene]:
    """Pass the genes on, and write each named field of theirs to its FASTA file."""
    for gene in genes:
        for field, file in files.items():
            file.write(fasta_record(gene, getattr(gene, field)))
        yield gene
    for file in files.values():
        file.flush()  # a full disk must show before any of the files is put in place
