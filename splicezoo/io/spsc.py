"""Splice scores for the --spsc option of minimap2 and miniprot."""

import numpy as np

from splicezoo.files import PathLike, Spool, write_text
from splicezoo.genome.candidates import DONOR, INTRON
from splicezoo.genome.features import FEATURE, FeatureStream, site_offsets

MIN_PROBABILITY = 2e-5
LOWEST, HIGHEST = -5, 13


def write(features: FeatureStream, path: PathLike) -> None:
    """A score is relative to the rate of true sites, which is known only at the end, so the sites wait on disk."""
    with Spool() as spool, write_text(path) as out:
        places = [spool.add(batch.rows[batch.rows["kind"] != INTRON].tobytes()) for batch in features]
        names = list(features.lengths)
        for place in places:
            rows = np.frombuffer(spool.read(*place), FEATURE)
            scores = np.rint(2 * np.log2(rows["probability"].clip(1e-30) / features.site_rate)).astype(np.int64)
            rows, scores = rows[scores >= LOWEST], scores[scores >= LOWEST].clip(max=HIGHEST)
            columns = (rows["contig"], site_offsets(rows), rows["minus"], rows["kind"] == DONOR, scores)
            lines = [
                f"{names[contig]}\t{offset}\t{'+-'[minus]}\t{'AD'[donor]}\t{score}\n"
                for contig, offset, minus, donor, score in zip(*(column.tolist() for column in columns), strict=True)
            ]
            out.write("".join(lines))
