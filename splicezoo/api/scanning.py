"""Taking a model over a genome, or over sequences in memory."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Unpack

import numpy as np

from splicezoo.api.settings import Running, running
from splicezoo.errors import SpliceZooError
from splicezoo.files import PathLike, read_text
from splicezoo.genome.candidates import INTRON
from splicezoo.genome.features import KIND_NAMES, FeatureRows, site_offsets
from splicezoo.genome.genes import Gene
from splicezoo.genome.introns import Intron
from splicezoo.io.annotation import Sources
from splicezoo.io.fasta import GenomeSource, open_genome
from splicezoo.io.intron_tables import IntronTable, read_intron_table
from splicezoo.io.regions import read_regions
from splicezoo.scan.sweep import Sweep
from splicezoo.tasks.genes import GeneFinding, GeneSettings
from splicezoo.tasks.junctions import JUNCTION_COLUMNS, JunctionScores, junction_scores
from splicezoo.tasks.settings import DEFAULT_MIN_SCORE, Settings
from splicezoo.tasks.sites import Prediction
from splicezoo.zoo.bundled import DEFAULT_MODEL
from splicezoo.zoo.model import Model, load_model

if TYPE_CHECKING:  # the commands stream their results, and start sooner without it
    import pandas as pd


def predict(
    genome: GenomeSource,
    model: Model | PathLike = DEFAULT_MODEL,
    *,
    min_score: float = DEFAULT_MIN_SCORE,
    intron_len: tuple[int, int] | None = None,
    alternatives: bool = False,
    regions: PathLike | None = None,
    **keywords: Unpack[Running],
) -> "pd.DataFrame":
    """The sites and introns of a FASTA file or a mapping of names to sequences, placed as in BED."""
    settings = Settings(min_score, intron_len, alternatives)
    with open_sweep(genome, model, regions, keywords) as sweep:
        rows = Prediction(sweep, settings).rows()
        table = _table(rows, sweep.names, start=rows["start"], end=rows["start"] + rows["length"])
    return table.assign(alternative=rows["alternative"])


def score(
    sequences: str | Iterable[str] | Mapping[str, str],
    model: Model | PathLike = DEFAULT_MODEL,
    *,
    min_score: float = 0.0,
    **keywords: Unpack[Running],
) -> "pd.DataFrame":
    """Every candidate site on both strands, as in the `sites` format. Without names, `seqid` is a number from 0."""
    named = isinstance(sequences, Mapping)
    if not isinstance(sequences, Mapping):
        sequences = {
            str(number): one for number, one in enumerate([sequences] if isinstance(sequences, str) else sequences)
        }
    with open_sweep(sequences, model, None, keywords) as sweep:
        rows = Prediction(sweep, Settings(min_score)).rows()
        rows = rows[(rows["kind"] != INTRON) & (rows["probability"] >= min_score)]
        table = _table(rows, sweep.names, offset=site_offsets(rows))
    return table if named else table.assign(seqid=rows["contig"].astype(np.int64))


def find_genes(
    genome: GenomeSource,
    model: Model | PathLike = DEFAULT_MODEL,
    *,
    genetic_code: int = 1,
    intron_len: tuple[int, int] | None = None,
    skip_masked: bool = False,
    regions: PathLike | None = None,
    **keywords: Unpack[Running],
) -> list[Gene]:
    """The protein-coding genes, with their exons and sequences."""
    settings = GeneSettings(intron_len, skip_masked)
    model = load_model(model).with_genetic_code(genetic_code)
    with open_sweep(genome, model, regions, keywords) as sweep:
        return list(GeneFinding(sweep, settings))


def score_junctions(
    genome: GenomeSource,
    junctions: PathLike,
    model: Model | PathLike = DEFAULT_MODEL,
    *,
    source: Sources = None,
    **keywords: Unpack[Running],
) -> "pd.DataFrame":
    """The table of `splicezoo junctions`, for the introns in a BED, GFF3, GTF or STAR file."""
    import pandas as pd

    _, scores = read_and_score(genome, junctions, model, keywords, annotation_source=source)
    rows = [(*junction, *((*found, found.score) if found else [np.nan] * 4)) for junction, found in scores.items()]
    return pd.DataFrame(rows, columns=list(JUNCTION_COLUMNS))


@contextmanager
def open_sweep(
    source: GenomeSource, model: Model | PathLike, regions: PathLike | None, keywords: Running
) -> Iterator[Sweep]:
    """Every file is checked before the network loads."""
    model = load_model(model)
    with running(keywords) as (hardware, progress), open_genome(source) as genome:
        wanted = read_regions(regions, genome.lengths, progress) if regions else None
        yield Sweep(genome, model, hardware, wanted, progress)


def read_and_score(
    source: GenomeSource,
    path: PathLike,
    model: Model | PathLike,
    keywords: Running,
    lines: list[str] | None = None,
    annotation_source: Sources = None,
) -> tuple[IntronTable, dict[Intron, JunctionScores | None]]:
    """`lines` is filled with those of the file, which may be a pipe and so is read only once."""
    model = load_model(model)
    if keywords.get("scheduler"):
        raise SpliceZooError("junctions are scored on this machine; leave out the scheduler")
    with running(keywords) as (hardware, progress), open_genome(source) as genome:
        with read_text(path) as handle:
            if lines is not None:
                lines.extend(handle)
            given = read_intron_table(lines or handle, path, genome, progress, annotation_source)
        return given, junction_scores(Sweep(genome, model, hardware, given.regions(), progress), list(given.owners))


def _table(rows: FeatureRows, names: list[str], **places: np.ndarray) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(
        {
            "seqid": pd.Categorical.from_codes(rows["contig"], pd.Index(names)),
            **places,
            "strand": pd.Categorical.from_codes(rows["minus"].astype(np.int8), pd.Index(["+", "-"])),
            "kind": pd.Categorical.from_codes(rows["kind"] - min(KIND_NAMES), pd.Index(KIND_NAMES.values())),
            "probability": rows["probability"],
        }
    )
