"""Tracks: what each base of a strand is, in terms of gene structure."""

from collections.abc import Sequence

import numpy as np

from splicezoo.genome.bases import Floats

TRACKS = ("intergenic", "intron", "noncoding_exon", "frame0", "frame1", "frame2")
"""In `frameK`, codons start K bases after a multiple of three from the start of the stretch."""
OPTIONAL_TRACKS = {"noncoding_intron": "intron", "antisense_coding": "intergenic"}
"""Finer tracks that a family may add, each with the track that otherwise includes it."""
ALL_TRACKS = (*TRACKS, *OPTIONAL_TRACKS)


def track_bits(*names: str) -> int:
    """A label has a bit for every track that the annotation allows at that base."""
    return sum(1 << ALL_TRACKS.index(name) for name in names)


FRAMES = ("frame0", "frame1", "frame2")
FRAME_SHIFT = ALL_TRACKS.index(FRAMES[0])
ANY_FRAME, ANY_TRACK = track_bits(*FRAMES), track_bits(*ALL_TRACKS)


def track_membership(declared: Sequence[str]) -> Floats:
    """A row for each of `ALL_TRACKS`, which marks the declared track that includes it."""
    homes = [name if name in declared else OPTIONAL_TRACKS[name] for name in ALL_TRACKS]
    return np.array([[home == name for name in declared] for home in homes], np.float32)


def allowed_tracks(declared: Sequence[str]) -> Floats:
    """A row for each of the 256 labels, which marks the declared tracks that it allows."""
    bits = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little")
    return np.asarray((bits @ track_membership(declared)).clip(max=1))
