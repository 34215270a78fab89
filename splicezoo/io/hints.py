"""Hints for AUGUSTUS, and the extrinsic config without which it refuses them."""

from pathlib import Path

from splicezoo.files import PathLike, is_stdout, write_text
from splicezoo.genome.candidates import ACCEPTOR, DONOR, INTRON
from splicezoo.genome.features import FeatureStream, site_offsets

SOURCE = "SZ"
"""A source of our own: M would force the hints, and E would pass them off as RNA-seq."""
_TYPES = {DONOR: "dss", ACCEPTOR: "ass", INTRON: "intron"}
# A line gives the bonus, the malus for lacking a hint, and then each source's grades of score with their factors.
_CONFIG = f"""\
[SOURCES]
M {SOURCE}

[SOURCE-PARAMETERS]
{SOURCE} individual_liability

[GENERAL]
ass    1 0.05 M 1 1e+100 {SOURCE} 3 0.5 0.9 2 5 20
dss    1 0.05 M 1 1e+100 {SOURCE} 3 0.5 0.9 2 5 20
intron 1 0.05 M 1 1e+100 {SOURCE} 3 0.5 0.9 10 300 30000
"""


def files(path: PathLike) -> list[PathLike]:
    is_stream = is_stdout(path) or (Path(path).exists() and not Path(path).is_file())
    return [] if is_stream else [path, f"{Path(path)}.cfg"]


def write(features: FeatureStream, path: PathLike) -> None:
    with write_text(path) as out:
        for batch in features:
            rows = batch.rows.copy()
            sites = rows["kind"] != INTRON
            # A site is the one intron base next to its junction.
            rows["start"][sites] += site_offsets(rows[sites]) > rows["start"][sites]
            rows["length"][sites] = 1
            out.writelines(
                f"{batch.contigs[contig]}\tsplicezoo\t{_TYPES[kind]}\t{start + 1}\t{start + length}\t"
                f"{probability:.3g}\t{'+-'[minus]}\t.\tsrc={SOURCE}\n"
                for contig, start, length, minus, kind, probability, _, _ in rows.tolist()
            )
        for config in files(path)[1:]:
            with write_text(config) as beside:
                beside.write(_CONFIG)
