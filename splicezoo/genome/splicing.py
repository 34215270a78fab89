"""What a change of sequence does to a site, and to a transcript."""

from typing import Literal, NamedTuple

from splicezoo.genome.candidates import ACCEPTOR
from splicezoo.genome.transcripts import Span, Transcript

type Event = Literal[
    "no_change", "exon_skipping", "shifted_donor", "shifted_acceptor", "pseudo_exon", "retained_intron"
]
type Frame = Literal["in_frame", "frameshift", "stop_gained", "start_lost", "stop_lost", "noncoding"]


def exon_base(kind: int, minus: bool, offset: int) -> int:
    """The exon's base at a junction, counted from 1."""
    return offset + ((kind == ACCEPTOR) != minus)


def spliced_exons(transcript: Transcript) -> list[Span]:
    """Its exons, joined across the gaps that are no introns."""
    ends = [end for span, left_out in transcript.gaps() if not left_out for end in span]
    ends = [transcript.exons[0][0], *ends, transcript.exons[-1][1]]
    return list(zip(ends[::2], ends[1::2], strict=True))


class ChangedSite(NamedTuple):
    kind: int
    offset: int
    """On the reference. A site inside an insertion lies at the insertion."""
    place: int
    """Its offset in the changed sequence."""
    before: float = 0.0
    after: float = 0.0
    """Its probabilities."""
    gain: float = 0.0
    loss: float = 0.0
    """The scores, which an annotation can set apart from the difference of those probabilities."""
    is_copy: bool = False
    """It is a second copy of the reference's site at this offset."""


class Consequence(NamedTuple):
    event: Event
    transcript: Transcript
    exon: int | None = None
    """Counted from 1 at the 5' end. For an event in an intron, it is the exon before."""
    bases: int | None = None
    """How much longer the new transcript is."""
    frame: Frame | None = None
    site: ChangedSite | None = None
    """The site that comes into use, or else the one that is lost."""
    exons: tuple[Span, ...] = ()
    """Those of the new transcript, on the reference."""
    coding: tuple[Span, ...] = ()
    """Their parts between the start and the stop codon, in the changed sequence."""
