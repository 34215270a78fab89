"""A picture of small regions: the predicted genes above any number of annotations."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from splicezoo.files import PathLike
from splicezoo.genome.genes import Gene
from splicezoo.genome.transcripts import Transcript
from splicezoo.io.drawing import draw_genes
from splicezoo.io.pictures import new_figure

type Track = tuple[str, Mapping[str, Sequence[Transcript]]]
"""A title, and the transcripts of each sequence."""


def predicted_track(genes: Iterable[Gene]) -> Track:
    transcripts: dict[str, list[Transcript]] = {}
    for gene in genes:
        exons, label = sorted(gene.exons), f"{gene.name}, {gene.score:.2f}"
        transcripts.setdefault(gene.seqid, []).append(
            Transcript(gene.seqid, gene.strand, exons, exons, gene.phase, 0, None, label)
        )
    return "Predicted", transcripts


def write_gene_plot(panels: Sequence[tuple[str, int, int]], tracks: Sequence[Track], path: PathLike) -> None:
    with new_figure(path) as figure:
        draw_loci(figure, panels, tracks)


def draw_loci(figure: Any, panels: Sequence[tuple[str, int, int]], tracks: Sequence[Track]) -> None:
    figure.set_size_inches(11, (0.5 + 1.2 * len(tracks)) * len(panels))
    for (seqid, start, end), part in zip(panels, figure.subfigures(len(panels), squeeze=False)[:, 0], strict=True):
        rows = part.subplots(len(tracks), sharex=True, squeeze=False)[:, 0]
        for axes, (title, transcripts) in zip(rows, tracks, strict=True):
            draw_genes(axes, transcripts.get(seqid, ()), (start, end), title)
        rows[-1].set(xlim=(start, end), xlabel=seqid)
        rows[-1].xaxis.set_major_formatter("{x:,.0f}")
