"""What variants do to splice sites, and why a site scored as it did."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple, Unpack

from splicezoo.api.settings import Running, running
from splicezoo.errors import SpliceZooError
from splicezoo.files import PathLike, check_output, read_text
from splicezoo.genome.genome import Genome
from splicezoo.genome.loci import Loci
from splicezoo.io.annotated import read_transcripts
from splicezoo.io.annotation import Sources
from splicezoo.io.fasta import GenomeSource, open_genome
from splicezoo.io.logo import write_logo
from splicezoo.io.pictures import check_picture
from splicezoo.io.variant_effects import FIELDS, TABLE_COLUMNS, table_rows
from splicezoo.io.vcf import Record, read_vcf
from splicezoo.scan.sweep import scanning
from splicezoo.tasks.variants.annotating import Annotator, Outcome
from splicezoo.tasks.variants.limits import DEFAULT_DISTANCE, DEFAULT_FLANK, MAX_DISTANCE, MAX_FLANK
from splicezoo.tasks.variants.mutagenesis import COLUMNS, find_site, parse_site, substitutions
from splicezoo.tasks.variants.probabilities import SiteProbabilities
from splicezoo.zoo.bundled import DEFAULT_MODEL
from splicezoo.zoo.engine import Hardware
from splicezoo.zoo.model import Model, load_model

if TYPE_CHECKING:
    import pandas as pd


class VariantStream(NamedTuple):
    header: list[str]
    records: Iterator[tuple[Record, list[Outcome]]]
    annotator: Annotator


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

    with open_variants(genome, vcf, model, annotation, distance, mask, keywords, source) as stream:
        table = pd.DataFrame(table_rows(stream.records), columns=list(TABLE_COLUMNS))
    return table.astype({name: float if name.startswith("DS") else "Int64" for name in FIELDS})


def explain(
    genome: GenomeSource,
    site: str,
    model: Model | PathLike = DEFAULT_MODEL,
    *,
    flank: int = DEFAULT_FLANK,
    logo: PathLike | None = None,
    **keywords: Unpack[Running],
) -> "pd.DataFrame":
    """A row for every substitution around a site such as `chr1:1500`. `attrs` has the `site` and its `probability`."""
    import pandas as pd

    if not 1 <= flank <= MAX_FLANK:
        raise SpliceZooError(f"the flank is 1 to {MAX_FLANK} nt, not {flank}")
    model = load_model(model)
    if logo:
        check_picture(logo)
        check_output(logo, [genome, model.path])
    with running(keywords) as (hardware, progress), open_genome(genome) as sequences:
        place = parse_site(site, sequences, progress)
        with _probabilities(sequences, model, hardware) as sites:
            found = find_site(sites, *place)
            table = pd.DataFrame(substitutions(sites, sequences, found, flank), columns=list(COLUMNS))
    table.attrs = {"site": str(found), "probability": found.probability}
    if logo:
        write_logo(table, f"{found}, probability {found.probability:.3g}", logo)
    return table


@contextmanager
def open_variants(
    source: GenomeSource,
    vcf: PathLike,
    model: Model | PathLike,
    annotation: PathLike | None,
    distance: int,
    mask: bool,
    keywords: Running,
    annotation_source: Sources = None,
) -> Iterator[VariantStream]:
    """The first records are scored before anything is handed over, so that a wrong file writes nothing."""
    if not 0 <= distance <= MAX_DISTANCE:
        raise SpliceZooError(f"the distance is 0 to {MAX_DISTANCE:,} nt, not {distance}")
    if (mask or annotation_source) and not annotation:
        raise SpliceZooError(f"{'masking' if mask else 'a source'} needs an annotation")
    model = load_model(model)
    with running(keywords) as (hardware, progress), open_genome(source) as genome:
        loci = None
        if annotation:
            loci = Loci(read_transcripts(annotation, genome, genome.lengths, progress, annotation_source))
        header, records = read_vcf(_lines(vcf), vcf)
        with _probabilities(genome, model, hardware) as sites:
            annotator = Annotator(genome, sites, loci, distance, mask, progress)
            annotated = annotator.annotate(records, vcf)
            yield VariantStream(header, chain(list(islice(annotated, 1)), annotated), annotator)


def _lines(path: PathLike) -> Iterator[str]:
    """As a generator, so that only errors in reading are blamed on this file."""
    with read_text(path) as handle:
        yield from handle


@contextmanager
def _probabilities(genome: Genome, model: Model, hardware: Hardware) -> Iterator[SiteProbabilities]:
    with scanning(model.runtime(hardware).scorer, model, hardware.threads) as scanner:
        yield SiteProbabilities(genome, model, scanner)
