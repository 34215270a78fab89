"""Whether a new transcript that keeps its reading frame still stops early."""

from collections.abc import Sequence

import numpy as np

from splicezoo.genome.bases import Bases, reverse_complement
from splicezoo.genome.changes import Change
from splicezoo.genome.genetic_code import GeneticCode
from splicezoo.genome.genome import Genome
from splicezoo.genome.splicing import Consequence
from splicezoo.genome.transcripts import Span


def with_new_stop(consequence: Consequence, change: Change, genome: Genome, code: GeneticCode) -> Consequence:
    """The stops are counted in both transcripts, since an annotated one may read through some, as selenoproteins do."""
    if consequence.frame != "in_frame":
        return consequence
    transcript = consequence.transcript
    origin, end = min(transcript.cds[0][0], change.start), max(transcript.cds[-1][1], change.end)
    old, inserted = genome.fetch(change.seqid, origin, end), np.frombuffer(change.inserted, np.uint8)
    new = np.concatenate([old[: change.start - origin], inserted, old[change.end - origin :]])

    def stops(bases: Bases, spans: Sequence[Span]) -> int:
        cds = np.concatenate([bases[first - origin : last - origin] for first, last in spans])
        sense = reverse_complement(cds) if transcript.strand == "-" else cds
        return code.translate(sense[transcript.phase :]).count("*")

    gains_stop = stops(new, consequence.coding) > stops(old, transcript.cds)
    return consequence._replace(frame="stop_gained") if gains_stop else consequence
