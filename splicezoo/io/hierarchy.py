"""Which rows of a GFF3, GTF or GFF2 file belong together."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from splicezoo.errors import SpliceZooError
from splicezoo.files import PathLike
from splicezoo.genome.names import some_of
from splicezoo.io.gff import Row

type Role = Literal["gene", "transcript", "exon", "cds", "exonic", "intron", "other"]
"""What a type of row stands for. `exonic` rows, such as UTRs and codons, stand in for missing exon rows."""
type Attributes = dict[str, str]
type _Key = tuple[str, str, str]
"""A sequence, a GTF gene_id, and an ID or transcript_id. In GTF, two genes may reuse a transcript's name."""

_ROLES: dict[Role, str] = {
    "exon": "exon|so:0000147",
    "cds": "cds|so:0000316",
    "intron": "(.*_)?intron|so:0000188",
    "exonic": r".*_exon|.*_codon|.*utr(_?[35]'?|_region)?|so:000020[345]",
    "transcript": ".*(rna|transcript)|so:0000234",
    "gene": ".*gene|so:0000704",
}
_EXONIC = ("exon", "cds", "exonic")
_IDENTIFIERS = ("transcript_id", "locus_tag", "gene_id")
_TIES = ("id", "locus_tag", "gene_id", "name", "transcriptid", "protein_id", "proteinid", "gene")
"""Attributes that can hold rows without a Parent together, the surest first."""
_GFF3_STYLE = re.compile(r'[^\s";]+\s*=')


@lru_cache(maxsize=1024)
def role_of(kind: str) -> Role:
    return next((role for role, pattern in _ROLES.items() if re.fullmatch(pattern, kind)), "other")


def first_of(attributes: Attributes, *keys: str) -> str:
    for key in keys:
        if value := attributes.get(key):
            return value
    return ""


@dataclass(slots=True)
class Feature:
    """Anything in the file that has a name, usually a transcript or a gene."""

    name: str
    declared: list[Row] = field(default_factory=list)
    """Its own rows, by start. There are none if the file only refers to it, and several if its name is reused."""
    parts: list[Row] = field(default_factory=list)
    guessed: bool = False
    """Whether its parts were grouped only by a shared name, though each has an ID of its own."""


class Hierarchy:
    def __init__(self, rows: Iterable[Row], path: PathLike, sources: Collection[str] = ()) -> None:
        """With `sources`, parts that have another source in column 2 are skipped."""
        self.features: dict[_Key, Feature] = {}
        self.landmarks: list[Row] = []
        """The rows that may describe a whole sequence."""
        self.notes: Counter[str] = Counter()
        self._path = path
        orphans, seen = [], set()
        for row in rows:
            role = role_of(row.type)
            if role in _EXONIC or role == "intron":
                seen.add(row.source)
                if sources and row.source not in sources:
                    continue
            if not self._add(row, role) and role in _EXONIC:
                orphans.append(row)
        if unknown := [source for source in sources if source not in seen]:
            raise SpliceZooError(
                f"{path}: no exon, CDS or intron has the source {unknown[0]!r}; it has {some_of(sorted(seen), 20)}"
            )
        for (seqid, gene, name), feature in self.features.items():
            feature.declared.sort(key=lambda row: row.start)
            # AUGUSTUS gives its transcript rows a bare name, and no gene_id.
            if gene and not feature.declared and (bare := self.features.get((seqid, "", name or gene))):
                feature.declared = bare.declared
        if orphans:
            self._adopt(orphans)

    def parent_of(self, row: Row, attributes: Attributes) -> Row | None:
        """The row above this one. Of several with that name, it is the one at this place."""
        parent = attributes.get("parent", "").split(",")[0].strip()
        key = (row.seqid, "", parent) if parent else (row.seqid, attributes.get("gene_id", ""), "")
        if not (feature := self.features.get(key)) or not feature.declared:
            return None
        return feature.declared[max(bisect_right(feature.declared, row.start, key=lambda one: one.start) - 1, 0)]

    def _feature(self, key: _Key) -> Feature:
        if key not in self.features:
            self.features[key] = Feature(key[2] or key[1])
        return self.features[key]

    def _add(self, row: Row, role: Role) -> bool:
        """File a row under the name that it has, or those that it refers to. False if there is none."""
        attributes = row.attributes()
        if role == "other" and ("genome" in attributes or "is_circular" in attributes):
            self.landmarks.append(row)
        if role not in _EXONIC and role != "intron" and (name := attributes.get("id")):
            self._feature((row.seqid, "", name)).declared.append(row)
        elif parents := attributes.get("parent"):
            for parent in parents.split(","):
                self._feature((row.seqid, "", parent.strip())).parts.append(row)
        elif key := _gtf_key(row, role, attributes):
            feature = self._feature(key)
            (feature.declared if role in ("gene", "transcript") else feature.parts).append(row)
        else:
            return False
        return True

    def _adopt(self, orphans: list[Row]) -> None:
        """A part without a Parent joins the transcript around it, or else the rows that it shares a tag with."""
        tags = {row: row.attributes() for row in orphans}
        shared = Counter((row.seqid, key, own[key]) for row, own in tags.items() for key in _TIES if own.get(key))
        strays = []
        for row, around in self._surroundings(orphans):
            own, role = tags[row], role_of(row.type)
            tie = next((key for key in _TIES if shared[row.seqid, key, own.get(key, "")] > 1), None)
            tie = "transcript_id" if own.get("transcript_id") else tie
            homes = [(above, feature) for above, feature in around if _may_hold(above, row, own, tie == "id")]
            homes = [home for home in homes if role_of(home[0].type) == "transcript"] or homes
            name = own[tie] if tie else first_of(own, *_IDENTIFIERS) or first_of(own, *_TIES[1:]) * ("id" not in own)
            if len(homes) == 1:
                homes[0][1].parts.append(row)
                self.notes["rows without a Parent, given to the transcript or gene around them"] += 1
            elif homes and tie not in ("id", "transcript_id") and role != "exonic":
                raise self._no_parent(row, f", and could belong to {some_of([home.name for _, home in homes])}")
            elif name or (role == "cds" and own.get("id")):
                gene = own.get("gene_id", "") if tie == "transcript_id" else ""
                feature = self._feature((row.seqid, gene, name or own["id"]))
                feature.parts.append(row)
                feature.guessed |= "id" in own and tie in ("name", "gene")
                self.notes["CDS rows without a Parent, taken as genes of their own"] += not name
            elif role != "exonic":
                if not own.get("id"):
                    raise self._no_parent(row)
                strays.append(row)
        exons = sum(role_of(row.type) == "exon" for feature in self.features.values() for row in feature.parts)
        if len(strays) > exons:
            raise self._no_parent(strays[0])
        self.notes["exon rows left out for having no Parent"] += len(strays)

    def _surroundings(self, orphans: list[Row]) -> Iterator[tuple[Row, list[tuple[Row, Feature]]]]:
        """Each row with the genes and transcripts that contain it, in one sweep along each sequence."""
        waiting = defaultdict(list)
        for feature in self.features.values():
            for row in feature.declared:
                if role_of(row.type) in ("gene", "transcript"):
                    waiting[row.seqid, row.strand].append((row, feature))
        for some in waiting.values():
            some.sort(key=lambda home: -home[0].start)
        begun: dict[tuple[str, str], list[tuple[Row, Feature]]] = defaultdict(list)
        for row in sorted(orphans, key=lambda row: row.start):
            place = row.seqid, row.strand
            while waiting[place] and waiting[place][-1][0].start <= row.start:
                begun[place].append(waiting[place].pop())
            begun[place] = [home for home in begun[place] if home[0].end > row.start]
            yield row, [home for home in begun[place] if home[0].end >= row.end]

    def _no_parent(self, row: Row, more: str = "") -> SpliceZooError:
        return SpliceZooError(
            f"{self._path}, line {row.line}: this {row.type} row has no Parent or transcript_id{more}"
        )


def _gtf_key(row: Row, role: Role, attributes: Attributes) -> _Key | None:
    if _GFF3_STYLE.match(row.column9):
        return None
    bare = row.column9 if not attributes and row.column9 != "." else ""
    gene, transcript = attributes.get("gene_id", ""), attributes.get("transcript_id", bare)
    if role == "gene":
        gene, transcript = gene or bare, ""
    return (row.seqid, gene, transcript) if gene or transcript else None


def _may_hold(above: Row, row: Row, own: Attributes, stands_alone: bool) -> bool:
    """Whether a row may belong to `above`. Their identifiers decide, and without any their sources must match."""
    theirs = above.attributes()
    agree = [own[key] == theirs[key] for key in _IDENTIFIERS if own.get(key) and theirs.get(key)]
    if transcript := own.get("transcript_id"):
        return transcript in (theirs.get("transcript_id"), theirs.get("id"))
    return all(agree) if agree else above.source == row.source and not stands_alone
