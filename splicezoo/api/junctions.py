"""Scoring introns that another program found."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, Unpack

from splicezoo.api.arguments import checked
from splicezoo.api.settings import Running
from splicezoo.api.streams import Stream
from splicezoo.errors import SpliceZooError
from splicezoo.files import Output, PathLike, lines_of, write_text
from splicezoo.genome.introns import Intron
from splicezoo.io.annotation import Sources, source_names
from splicezoo.io.extensions import format_for
from splicezoo.io.fasta import GenomeSource
from splicezoo.io.filtered import kept_lines
from splicezoo.io.intron_tables import IntronTable, read_intron_table
from splicezoo.io.junction_scores import table_lines
from splicezoo.tasks.junctions import JUNCTION_COLUMNS, JunctionScores, junction_scores
from splicezoo.zoo.bundled import DEFAULT_MODEL
from splicezoo.zoo.model import Model

if TYPE_CHECKING:
    import pandas as pd


class JunctionStream(Stream):
    def __init__(
        self,
        genome: GenomeSource,
        junctions: PathLike,
        model: Model | PathLike,
        source: Sources,
        min_score: float,
        keywords: Running,
    ) -> None:
        if keywords.get("scheduler"):
            raise SpliceZooError("junctions are scored on this machine; leave out the scheduler")
        if not 0 <= min_score <= 1:
            raise SpliceZooError(f"min_score is a probability from 0 to 1, not {min_score}")
        super().__init__(genome, model, keywords)
        self._path, self._sources, self._min_score = junctions, source_names(source) or None, min_score

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (dict(zip(JUNCTION_COLUMNS, row, strict=True)) for row in self._rows())

    @checked
    def write(self, output: PathLike, format: str | None = None, *, force: bool = False) -> None:
        """Write what `splicezoo junctions` does: the `table`, or the lines of the `input` that pass."""
        repeating = format == "input"
        lines = list(lines_of(self._path, verbatim=True)) if repeating else []  # a pipe can be read only once
        self._claim([target := Output(output, force, copied_from=lines)], self._path)
        format_for(output, ["table", "input"], format)
        if repeating:
            given, kept = self._score(lines)
            written = kept_lines(lines, given, given.owners.keys() - kept.keys(), self._path)
        else:
            written = table_lines(JUNCTION_COLUMNS, self._rows())
        with write_text(target) as out:
            out.writelines(written)

    def _rows(self) -> list[tuple[Any, ...]]:
        _, kept = self._score(lines_of(self._path))
        return [(*intron, *((*found, found.score) if found else [None] * 4)) for intron, found in kept.items()]

    def _score(self, lines: Iterable[str]) -> tuple[IntronTable, dict[Intron, JunctionScores | None]]:
        """The file's introns, and the scores of those that pass."""
        with self._genome() as genome:
            given = read_intron_table(lines, self._path, genome, self._progress, self._sources)
            scores = junction_scores(self._sweep(genome, given.regions()), list(given.owners))
        kept = {intron: found for intron, found in scores.items() if not found or found.score >= self._min_score}
        unscored = sum(found is None for found in scores.values())
        self.counts = Counter(introns=len(scores), hidden_by_score=len(scores) - len(kept), unscored=unscored)
        self.counts["non_canonical"] = sum(not intron.canonical for intron in scores.keys() - kept.keys())
        return given, kept


@checked
def stream_junctions(
    genome: GenomeSource,
    junctions: PathLike,
    model: Model | PathLike = DEFAULT_MODEL,
    *,
    source: Sources = None,
    min_score: float = 0.0,
    **keywords: Unpack[Running],
) -> JunctionStream:
    """The rows of `score_junctions` that reach `min_score`, to iterate over or to `write`."""
    return JunctionStream(genome, junctions, model, source, min_score, keywords)


@checked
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

    table = pd.DataFrame(
        stream_junctions(genome, junctions, model, source=source, **keywords)._rows(), columns=list(JUNCTION_COLUMNS)
    )
    return table.astype(dict.fromkeys([*JunctionScores._fields, "score"], float))
