"""Predicting the sites and introns of a genome, or of sequences in memory."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, Unpack

import numpy as np

from splicezoo.api.arguments import checked
from splicezoo.api.settings import Running
from splicezoo.api.streams import Stream
from splicezoo.files import Output, PathLike, is_stdout
from splicezoo.genome.candidates import INTRON
from splicezoo.genome.features import KIND_NAMES, FeatureRows, site_offsets
from splicezoo.genome.genome import Genome
from splicezoo.genome.regions import Regions, all_but
from splicezoo.io.annotation import Sources
from splicezoo.io.annotation_excerpt import read_transcripts_on
from splicezoo.io.drawing import panels_of
from splicezoo.io.extensions import format_for
from splicezoo.io.fasta import GenomeSource, as_letters
from splicezoo.io.feature_formats import FORMATS
from splicezoo.io.pictures import check_picture
from splicezoo.io.plot import write_plot
from splicezoo.tasks.settings import DEFAULT_MIN_SCORE, Settings
from splicezoo.tasks.sites import Prediction
from splicezoo.tasks.suitability import MIN_BASES, doubts_sites
from splicezoo.zoo.bundled import DEFAULT_MODEL
from splicezoo.zoo.model import Model

if TYPE_CHECKING:  # the commands stream their results, and start sooner without it
    import pandas as pd


class PredictionStream(Stream):
    def __init__(
        self,
        genome: GenomeSource,
        model: Model | PathLike,
        settings: Settings,
        regions: PathLike | None,
        keywords: Running,
        format_sets_score: bool = False,
    ) -> None:
        super().__init__(genome, model, keywords)
        self.min_score = settings.min_score
        self.format = ""
        self.files: list[str] = []
        self.site_rate = 0.0
        self._settings, self._regions_path, self._format_sets_score = settings, regions, format_sets_score

    @property
    def poor_fit(self) -> bool:
        """Whether most of the expected sites have low probabilities. A short sequence is never judged."""
        return self.bases >= MIN_BASES and doubts_sites(self.counts)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        with self._genome() as genome:
            for batch in self._prediction(genome, self._regions(self._regions_path, genome)):
                for contig, start, length, minus, kind, probability, _, alternative in batch.rows.tolist():
                    yield {
                        "seqid": batch.contigs[contig],
                        "start": start,
                        "end": start + length,
                        "strand": "+-"[minus],
                        "kind": KIND_NAMES[kind],
                        "probability": probability,
                        "alternative": alternative,
                    }

    @checked
    def write(
        self,
        output: PathLike,
        format: str | None = None,
        *,
        plot: PathLike | None = None,
        annotation: PathLike | None = None,
        source: Sources = None,
        force: bool = False,
    ) -> None:
        """Write what `splicezoo predict` does. `annotation` has the genes to draw in the `plot`."""
        sources = self._drawn_sources(annotation, source, plot)
        if plot:
            check_picture(plot)
        if format != "bigwig":  # bigWig uses the name only as the stem of its four files
            # An output that would replace an input is reported before a wrong file ending.
            self._claim([Output(output, force=True)], self._regions_path, annotation)
        self.format = format_for(output, list(FORMATS), format)
        chosen, picture = FORMATS[self.format], Output(plot, force) if plot else None
        files = chosen.files(target := Output(output, force))
        self._claim([*files, picture], self._regions_path, annotation)
        with self._genome() as genome:
            regions = self._regions(self._regions_path, genome)
            panels = panels_of(regions or all_but({}, genome.lengths)) if picture else []
            genes = read_transcripts_on(regions, annotation, genome, self._progress, sources) if annotation else None
            prediction = self._prediction(genome, regions, chosen.min_score if self._format_sets_score else None)
            rows = prediction.rows() if picture else None
            chosen.write(prediction, target)
            if rows is not None and picture:
                names = list(genome)
                write_plot(
                    panels, {seqid: rows[rows["contig"] == names.index(seqid)] for seqid, *_ in panels}, genes, picture
                )
        self.files, self.site_rate = [str(file) for file in files if not is_stdout(file)], prediction.site_rate

    def _rows(self) -> tuple[FeatureRows, list[str]]:
        with self._genome() as genome:
            return self._prediction(genome, self._regions(self._regions_path, genome)).rows(), list(genome)

    def _prediction(self, genome: Genome, regions: Regions | None, min_score: float | None = None) -> Prediction:
        self.min_score = min_score or self._settings.min_score
        prediction = Prediction(self._sweep(genome, regions), replace(self._settings, min_score=self.min_score))
        self.counts = prediction.counts
        return prediction


@checked
def stream_predictions(
    genome: GenomeSource,
    model: Model | PathLike = DEFAULT_MODEL,
    *,
    min_score: float | None = None,
    intron_len: tuple[int, int] | None = None,
    alternatives: bool = False,
    candidates: Literal["all", "orf"] = "all",
    regions: PathLike | None = None,
    **keywords: Unpack[Running],
) -> PredictionStream:
    """Like `predict`, but return a stream to iterate over or to `write`, so that memory stays bounded."""
    lowest = DEFAULT_MIN_SCORE if min_score is None else min_score
    settings = Settings(lowest, intron_len, bool(alternatives), candidates == "orf")
    return PredictionStream(genome, model, settings, regions, keywords, format_sets_score=min_score is None)


@checked
def predict(
    genome: GenomeSource,
    model: Model | PathLike = DEFAULT_MODEL,
    *,
    min_score: float = DEFAULT_MIN_SCORE,
    intron_len: tuple[int, int] | None = None,
    alternatives: bool = False,
    candidates: Literal["all", "orf"] = "all",
    regions: PathLike | None = None,
    **keywords: Unpack[Running],
) -> pd.DataFrame:
    """Find the sites and introns of a FASTA file or a mapping of names to sequences. Coordinates are as in BED."""
    settings = Settings(min_score, intron_len, bool(alternatives), candidates == "orf")
    rows, names = PredictionStream(genome, model, settings, regions, keywords)._rows()
    table = _table(rows, names, start=rows["start"], end=rows["start"] + rows["length"])
    return table.assign(alternative=rows["alternative"])


@checked
def score(
    sequences: str | Iterable[Any] | Mapping[str, Any],
    model: Model | PathLike = DEFAULT_MODEL,
    *,
    min_score: float = 0.0,
    **keywords: Unpack[Running],
) -> pd.DataFrame:
    """Score every candidate site on both strands, in the `sites` format. Unnamed sequences are numbered from 0."""
    named = isinstance(sequences, Mapping)
    if not isinstance(sequences, Mapping):
        # Iterating over one sequence of Biopython's would give its letters, each as a sequence.
        listed: Iterable[Any] = sequences if as_letters(sequences) is None else [sequences]
        sequences = {str(number): one for number, one in enumerate(listed)}
    rows, names = PredictionStream(sequences, model, Settings(min_score), None, keywords)._rows()
    rows = rows[(rows["kind"] != INTRON) & (rows["probability"] >= min_score)]
    table = _table(rows, names, offset=site_offsets(rows))
    return table if named else table.assign(seqid=rows["contig"].astype(np.int64))


def _table(rows: FeatureRows, names: list[str], **places: np.ndarray) -> pd.DataFrame:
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
