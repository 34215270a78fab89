"""Hints for AUGUSTUS, and the extrinsic config without which it refuses them."""

import numpy as np

from splicezoo.files import Output, is_stream, write_text
from splicezoo.genome.candidates import ACCEPTOR, DONOR, INTRON
from splicezoo.genome.features import FeatureStream, site_offsets

SOURCE = "SZ"
"""A source of our own: M would force the hints, and E would pass them off as RNA-seq."""
_TYPES = {DONOR: "dss", ACCEPTOR: "ass", INTRON: "intron"}
# A line gives the bonus, the malus for lacking a hint, and then each source's grades of score with their factors.
# AUGUSTUS turns lower-case bases into hints of source RM, which get the bonus of its own default config.
_CONFIG = f"""\
[SOURCES]
M RM {SOURCE}

[SOURCE-PARAMETERS]
{SOURCE} individual_liability

[GENERAL]
ass         1 0.05 M 1 1e+100 RM 1 1    {SOURCE} 3 0.5 0.9 2 5 20
dss         1 0.05 M 1 1e+100 RM 1 1    {SOURCE} 3 0.5 0.9 2 5 20
intron      1 0.05 M 1 1e+100 RM 1 1    {SOURCE} 3 0.5 0.9 10 300 30000
nonexonpart 1 1    M 1 1e+100 RM 1 1.15 {SOURCE} 1 1
"""


def files(output: Output) -> list[Output]:
    return [output] if is_stream(output) else [output, output.beside(f"{output}.cfg")]


def write(features: FeatureStream, output: Output) -> None:
    with write_text(output) as out:
        for batch in features:
            rows = batch.rows.copy()
            sites = rows["kind"] != INTRON
            # A site is the one intron base next to its junction.
            rows["start"][sites] += site_offsets(rows[sites]) > rows["start"][sites]
            rows["length"][sites] = 1
            rows = rows[np.lexsort((rows["start"], rows["contig"]))]  # tabix needs them in order
            out.writelines(
                f"{batch.contigs[contig]}\tsplicezoo\t{_TYPES[kind]}\t{start + 1}\t{start + length}\t"
                f"{probability:.3g}\t{'+-'[minus]}\t.\tsrc={SOURCE}\n"
                for contig, start, length, minus, kind, probability, _, _ in rows.tolist()
            )
        for config in files(output)[1:]:
            with write_text(config) as beside:
                beside.write(_CONFIG)
