"""Site probabilities as browser tracks. These have no strand, so each kind and strand is a track."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from splicezoo.files import Spool
from splicezoo.genome.candidates import ACCEPTOR, DONOR
from splicezoo.genome.features import KIND_NAMES, FeatureRows, FeatureStream

TRACKS = {
    f"{KIND_NAMES[kind]}_{('plus', 'minus')[minus]}": (kind, minus)
    for kind in (DONOR, ACCEPTOR)
    for minus in (False, True)
}
SITE = np.dtype([("start", np.int64), ("probability", np.float32)])


@dataclass
class Track:
    """Its sites wait on disk, since a scan gives all four tracks at once."""

    spool: Spool
    parts: list[tuple[str, int, int]] = field(default_factory=list)
    """The contig of each run of sites, and its place in the spool."""
    count: int = 0

    def add(self, seqid: str, rows: FeatureRows) -> None:
        self.parts.append((seqid, *self.spool.add(rows[["start", "probability"]].astype(SITE).tobytes())))
        self.count += len(rows)

    def read(self, by_name: bool = False) -> Iterator[tuple[str, FeatureRows]]:
        for seqid, start, end in sorted(self.parts) if by_name else self.parts:
            yield seqid, np.frombuffer(self.spool.read(start, end), SITE)


def spooled_tracks(features: FeatureStream, spool: Spool) -> dict[str, Track]:
    tracks = {name: Track(spool) for name in TRACKS}
    for batch in features:
        for name, (kind, minus) in TRACKS.items():
            rows = batch.rows[(batch.rows["kind"] == kind) & (batch.rows["minus"] == minus)]
            for some in np.split(rows, np.flatnonzero(np.diff(rows["contig"])) + 1) if len(rows) else ():
                tracks[name].add(batch.contigs[some["contig"][0]], some)
    return tracks
