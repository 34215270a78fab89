"""Which scored introns pass a cut-off.

Models judge a site by the coding gene around it, so real introns in UTRs and in rare isoforms often score low.
"""

from typing import Literal

from splicezoo.genome.introns import Intron
from splicezoo.io.intron_owners import CDS, FIVE_PRIME_UTR, THREE_PRIME_UTR
from splicezoo.io.intron_rows import Owner
from splicezoo.io.intron_tables import IntronTable
from splicezoo.tasks.junctions import JunctionScores

type Verdict = Literal["passed", "kept_by_reads", "kept_in_utr", "kept_as_best_nearby", "hidden_by_score"]

_MIN_READS, _MIN_READS_WITHOUT_MOTIF = 3, 20
_STRICT_CUT_OFF = 0.1
"""From here on a cut-off asks for confident introns. A lower one only asks to remove junk."""
_LENIENCE = 10


def judge(intron: Intron, scores: JunctionScores | None, owner: Owner, table: IntronTable, min_score: float) -> Verdict:
    """The same intron may be coding in one transcript and not in another, so each is judged apart."""
    if not scores or scores.score >= min_score:
        return "passed"
    if table.counted_reads(intron) >= (_MIN_READS if intron.canonical else _MIN_READS_WITHOUT_MOTIF):
        return "kept_by_reads"
    location = table.location(intron, owner)
    if location == CDS or not intron.canonical:
        return "hidden_by_score"
    if location in (FIVE_PRIME_UTR, THREE_PRIME_UTR):
        # If another isoform has the better intron, the annotation knows of it and means this one as an alternative.
        misplaced = scores.better and not table.lists(intron, scores.better.start, scores.better.end)
        return "hidden_by_score" if misplaced else "kept_in_utr"
    # It may lie in a UTR or a non-coding RNA, but nothing vouches for it.
    if min_score < _STRICT_CUT_OFF and not scores.better and scores.score >= min_score / _LENIENCE:
        return "kept_as_best_nearby"
    return "hidden_by_score"
