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
from splicezoo.io.filtered import check_filterable, kept_lines
from splicezoo.io.intron_rows import Owner
from splicezoo.io.intron_tables import IntronTable, read_intron_table
from splicezoo.io.reports import table_lines
from splicezoo.tasks.junction_filter import judge
from splicezoo.tasks.junction_table import COLUMN_TYPES, columns_for, row_for
from splicezoo.tasks.junctions import JunctionScores, junction_scores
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
        columns, rows = self._table()
        return (dict(zip(columns, row, strict=True)) for row in rows)

    @checked
    def write(self, output: PathLike, format: str | None = None, *, force: bool = False) -> None:
        """Write what `splicezoo junctions` does: the `table`, or the lines of the `input` that pass."""
        repeating = format == "input"
        lines = list(lines_of(self._path, verbatim=True)) if repeating else []  # a pipe can be read only once
        self._claim([target := Output(output, force, copied_from=lines)], self._path)
        format_for(output, ["table", "input"], format)
        if repeating:
            check_filterable(lines, self._path)
            given, _, rejected = self._score(lines)
            written = kept_lines(lines, given, rejected, self._path)
        else:
            written = table_lines(*self._table())
        with write_text(target) as out:
            out.writelines(written)

    def _table(self) -> tuple[tuple[str, ...], Iterator[tuple[Any, ...]]]:
        given, kept, _ = self._score(lines_of(self._path))
        return columns_for(given), (row_for(intron, found, given) for intron, found in kept.items())

    def _score(self, lines: Iterable[str]) -> tuple[IntronTable, dict[Intron, JunctionScores | None], set[Owner]]:
        """Return the file's introns, the scores of those that pass, and the lines and transcripts that fail."""
        with self._genome() as genome:
            given = read_intron_table(lines, self._path, genome, self._progress, self._sources)
            scores = junction_scores(self._sweep(genome, given.regions()), list(given.owners))
        kept, rejected, self.counts = {}, set(), Counter(introns=len(scores))
        for intron, found in scores.items():
            verdicts = {owner: judge(intron, found, owner, given, self._min_score) for owner in given.owners[intron]}
            rejected |= {owner for owner, verdict in verdicts.items() if verdict == "hidden_by_score"}
            if passing := set(verdicts.values()) - {"hidden_by_score"}:
                kept[intron] = found
                self.counts.update(passing - {"passed"})
                self.counts["unscored"] += found is None
                self.counts["better_site"] += bool(given.entries and found and found.better)
            else:
                self.counts.update(hidden_by_score=1, non_canonical=int(not intron.canonical))
        return given, kept, rejected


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
    """The rows of `score_junctions` that pass the filter at `min_score`, to iterate over or to `write`."""
    return JunctionStream(genome, junctions, model, source, min_score, keywords)


@checked
def score_junctions(
    genome: GenomeSource,
    junctions: PathLike,
    model: Model | PathLike = DEFAULT_MODEL,
    *,
    source: Sources = None,
    **keywords: Unpack[Running],
) -> pd.DataFrame:
    """Score the introns of an annotation, a BED file or an aligner's table, as `splicezoo junctions` does."""
    import pandas as pd

    columns, rows = stream_junctions(genome, junctions, model, source=source, **keywords)._table()
    types = {column: kind for column, kind in COLUMN_TYPES.items() if column in columns}
    return pd.DataFrame(rows, columns=list(columns)).astype(types)
