"""bedGraph: one file, with a track after another."""

from splicezoo.files import PathLike, Spool, write_text
from splicezoo.genome.features import FeatureStream
from splicezoo.io.tracks import spooled_tracks


def write(features: FeatureStream, path: PathLike) -> None:
    with Spool() as spool:
        tracks = spooled_tracks(features, spool)
        with write_text(path) as out:
            for name, track in tracks.items():
                out.write(f"track type=bedGraph name={name} viewLimits=0:1 autoScale=off\n")
                for seqid, sites in track.read():
                    out.writelines(f"{seqid}\t{start}\t{start + 2}\t{value:.5g}\n" for start, value in sites.tolist())
