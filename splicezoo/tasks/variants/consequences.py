"""The likeliest new transcript, from an annotated one and the probabilities of the sites around a change.

Reading frames take no part in the choice, or a frameshift would be blamed on splicing.
"""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import NamedTuple

from splicezoo.genome.candidates import ACCEPTOR, DONOR
from splicezoo.genome.changes import Change
from splicezoo.genome.splicing import ChangedSite, Consequence, Event, Frame, exon_base, spliced_exons
from splicezoo.genome.transcripts import MIN_INTRON, Span, Transcript
from splicezoo.tasks.variants.limits import MIN_EFFECT, REACH
from splicezoo.tasks.variants.pairing import NEGLIGIBLE, by_junction

_MOSTLY_LOST = 0.5
"""Such a loss changes the transcript, whatever else is gained."""
_MIN_PSEUDO_EXON = 20
_SHORT_INTRON = 200
"""The spliceosome pairs sites across a short intron, and otherwise across the exon."""


class _Exon(NamedTuple):
    first: ChangedSite
    last: ChangedSite


def consequence_of(
    change: Change, isoforms: Sequence[Transcript], sites: list[ChangedSite], near: range
) -> Consequence:
    """The main isoform comes first. Only the gains and losses with their exon base in `near` count."""
    minus = isoforms[0].strand == "-"
    counted = [site for site in sites if exon_base(site.kind, minus, site.offset) in near]
    gains = sorted((site for site in counted if site.gain >= MIN_EFFECT), key=lambda site: -site.gain)
    losses = [site for site in counted if site.loss >= MIN_EFFECT]
    losses.sort(key=lambda site: (site.after > NEGLIGIBLE, -site.loss))  # other losses follow from a broken motif
    by_loss, loss = _first_loss(change, isoforms, sites, losses)
    for site in gains:
        outweighs_loss = loss < min(site.gain, _MOSTLY_LOST)
        if outweighs_loss and (by_gain := _View(isoforms[0], site.kind, change, sites).using(site)):
            return by_gain
    return by_loss


def _first_loss(
    change: Change, isoforms: Sequence[Transcript], sites: list[ChangedSite], losses: list[ChangedSite]
) -> tuple[Consequence, float]:
    """What happens to the first isoform that has one of the lost sites, and the size of that loss."""
    for transcript, site in product(isoforms, losses):
        if site in (view := _View(transcript, site.kind, change, sites)).sites:
            return view.without(site), site.loss
    return Consequence("no_change", isoforms[0]), 0.0


class _View:
    """A transcript in the changed sequence, read so that each site of one kind ends an exon and starts an intron.

    Acceptors are read from 3' to 5', so that one set of rules serves both kinds and both strands.
    """

    def __init__(self, transcript: Transcript, kind: int, change: Change, sites: list[ChangedSite]) -> None:
        self._transcript, self._kind, self._change, self._all_sites = transcript, kind, change, sites
        plus, known = transcript.strand == "+", by_junction(sites)
        self._step = 1 if (kind == DONOR) == plus else -1

        def site_at(kind: int, offset: int) -> ChangedSite:
            return known.get((kind, offset)) or ChangedSite(kind, offset, change.place(offset))

        left, right = (ACCEPTOR, DONOR) if plus else (DONOR, ACCEPTOR)
        pairs = [(site_at(left, start), site_at(right, end)) for start, end in spliced_exons(transcript)]
        self._exons = [_Exon(*pair[:: self._step]) for pair in pairs[:: self._step]]
        self.sites = [exon.last for exon in self._exons[:-1]]
        """The transcript's own, of this kind."""

    def without(self, site: ChangedSite) -> Consequence:
        """What follows the loss of one of its own sites."""
        exons, index = self._exons, self.sites.index(site)
        exon, following = exons[index : index + 2]
        cryptic = _likeliest(one for one in self._all_sites if self._may_replace(one, index))
        # It must take over most of what is lost, and is of no use if the exon's other end is lost as well.
        if cryptic and cryptic.after > max(site.loss / 2, exon.first.loss):
            return self._shifted(index, cryptic)
        is_short = self._gap(site, following.first) < min(self._gap(*exon), _SHORT_INTRON)
        if index == 0 or is_short:
            joined = [*exons[:index], _Exon(exon.first, following.last), *exons[index + 2 :]]
            return self._named("retained_intron", self._before_intron(index), site, joined)
        return self._named("exon_skipping", index, site, exons[:index] + exons[index + 1 :])

    def using(self, site: ChangedSite) -> Consequence | None:
        """What follows the gain of this site, if the transcript lacks it and has room for it."""
        exons = self._exons
        index = next((index for index in range(len(self.sites)) if self._fits(site, index)), None)
        if index is None or site in self.sites:
            return None
        first, last = exons[index]
        partner, is_far = self._partner(site, index), self._gap(last, site) > REACH
        if partner and (is_far or partner.after >= MIN_EFFECT):
            longer = [*exons[: index + 1], _Exon(partner, site), *exons[index + 1 :]]
            return self._named("pseudo_exon", self._before_intron(index), site, longer)
        if is_far:
            return None
        # Of the two copies of a duplicated site, the one that changes the exon's length is the new one.
        keeps_length = self._gap(first, site) == abs(last.offset - first.offset)
        return self._shifted(index, last if keeps_length and last.after >= MIN_EFFECT else site)

    def _gap(self, first: ChangedSite, second: ChangedSite) -> int:
        return self._step * (second.place - first.place)

    def _fits(self, site: ChangedSite, index: int) -> bool:
        """Whether it could end this exon, and leave an intron before the next."""
        exon, following = self._exons[index : index + 2]
        return self._gap(exon.first, site) > 0 and self._gap(site, following.first) >= MIN_INTRON

    def _may_replace(self, site: ChangedSite, index: int) -> bool:
        lost = self._exons[index].last
        if site.kind != self._kind or site == lost or site.after < MIN_EFFECT or not self._fits(site, index):
            return False
        partner = self._partner(site, index)
        ends_another_exon = partner is not None and partner.after >= MIN_EFFECT
        return not ends_another_exon and (abs(self._gap(lost, site)) <= REACH or site.gain >= MIN_EFFECT)

    def _partner(self, site: ChangedSite, index: int) -> ChangedSite | None:
        """The likeliest other end of an exon that this site would end, inside the intron after exon `index`."""
        return _likeliest(
            one
            for one in self._all_sites
            if one.kind != self._kind
            and one.after > NEGLIGIBLE
            and _MIN_PSEUDO_EXON <= self._gap(one, site) <= REACH
            and self._gap(self._exons[index].last, one) >= MIN_INTRON
        )

    def _before_intron(self, index: int) -> int:
        """Of the two exons around the intron after exon `index`, the 5' one."""
        return index + (self._kind == ACCEPTOR)

    def _shifted(self, index: int, site: ChangedSite) -> Consequence:
        exons = [*self._exons[:index], self._exons[index]._replace(last=site), *self._exons[index + 1 :]]
        return self._named("shifted_donor" if self._kind == DONOR else "shifted_acceptor", index, site, exons)

    def _named(self, event: Event, index: int, site: ChangedSite, exons: list[_Exon]) -> Consequence:
        ordered = [exon[:: self._step] for exon in exons[:: self._step]]
        old, new = spliced_exons(self._transcript), [(left.place, right.place) for left, right in ordered]
        bases = _size(new) - _size(old)
        return Consequence(
            event,
            self._transcript,
            index + 1 if self._kind == DONOR else len(old) - index,
            bases,
            _frame(self._transcript, self._change, old, new, bases),
            site,
            tuple((left.offset, right.offset) for left, right in ordered),
            tuple(_coding_parts(self._transcript, self._change, new)),
        )


def _likeliest(sites: Iterable[ChangedSite]) -> ChangedSite | None:
    return max(sites, key=lambda site: site.after, default=None)


def _frame(transcript: Transcript, change: Change, old: list[Span], new: list[Span], bases: int) -> Frame:
    """`old` has the exons on the reference, and `new` those in the changed sequence."""
    if not transcript.cds:
        return "noncoding"
    start, end = transcript.cds[0][0], transcript.cds[-1][1]
    start_codon, stop_codon = (start, end - 1) if transcript.strand == "+" else (end - 1, start)

    def is_kept(base: int) -> bool:
        return _size(_within(new, change.place(base), change.place(base + 1))) > 0

    if not is_kept(start_codon):
        return "start_lost"
    if not is_kept(stop_codon):
        return "stop_lost"
    coding = _size(_coding_parts(transcript, change, new)) - _size(_within(old, start, end))
    return "frameshift" if coding % 3 else "noncoding" if bases and not coding else "in_frame"


def _coding_parts(transcript: Transcript, change: Change, new: list[Span]) -> list[Span]:
    cds = transcript.cds
    return _within(new, change.place(cds[0][0]), change.place(cds[-1][1])) if cds else []


def _within(spans: list[Span], start: int, end: int) -> list[Span]:
    return [(max(first, start), min(last, end)) for first, last in spans if first < end and last > start]


def _size(spans: list[Span]) -> int:
    return sum(end - start for start, end in spans)
