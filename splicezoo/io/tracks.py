"""Browser tracks of site probabilities. These formats have no strand, so each kind and strand is a track."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from splicezoo.errors import SpliceZooError
from splicezoo.files import PathLike, is_stdout, whole_file, write_text
from splicezoo.genome.candidates import ACCEPTOR, DONOR
from splicezoo.genome.features import KIND_NAMES, FeatureRows, FeatureStream

TRACKS = {
    f"{KIND_NAMES[kind]}_{('plus', 'minus')[minus]}": (kind, minus)
    for kind in (DONOR, ACCEPTOR)
    for minus in (False, True)
}


def write_bedgraph(features: FeatureStream, path: PathLike) -> None:
    with ExitStack() as stack:
        spools = {track: stack.enter_context(tempfile.TemporaryFile("w+", encoding="utf-8")) for track in TRACKS}
        for track, seqid, rows in _by_track(features):
            sites = rows[["start", "probability"]].tolist()
            spools[track].writelines(
                f"{seqid}\t{start}\t{start + 2}\t{probability:.5g}\n" for start, probability in sites
            )
        with write_text(path) as out:
            for track, spool in spools.items():
                out.write(f"track type=bedGraph name={track} viewLimits=0:1 autoScale=off\n")
                spool.seek(0)
                shutil.copyfileobj(spool, out)


def bigwig_files(path: PathLike) -> list[PathLike]:
    if is_stdout(path):
        raise SpliceZooError("bigWig is four files, one for each kind and strand; name them with -o, as in -o sites.bw")
    named = Path(path)
    stem, suffix = (named.stem, named.suffix) if named.suffix.lower() in (".bw", ".bigwig") else (named.name, ".bw")
    return [named.with_name(f"{stem}.{track}{suffix}") for track in TRACKS]


def write_bigwig(features: FeatureStream, path: PathLike) -> None:
    import pyBigWig

    with ExitStack() as stack:
        files = {}
        for track, name in zip(TRACKS, bigwig_files(path), strict=True):
            files[track] = pyBigWig.open(str(stack.enter_context(whole_file(name))), "w")
            stack.callback(files[track].close)
            files[track].addHeader([(seqid, length) for seqid, length in features.lengths.items() if length])
        for track, seqid, rows in _by_track(features):
            files[track].addEntries(seqid, rows["start"].tolist(), values=rows["probability"].tolist(), span=2)


def _by_track(features: FeatureStream) -> Iterator[tuple[str, str, FeatureRows]]:
    for batch in features:
        for track, (kind, minus) in TRACKS.items():
            rows = batch.rows[(batch.rows["kind"] == kind) & (batch.rows["minus"] == minus)]
            for some in np.split(rows, np.flatnonzero(np.diff(rows["contig"])) + 1) if len(rows) else ():
                yield track, batch.contigs[some["contig"][0]], some
