"""A dense network that scores every candidate in a stretch at once, and labels the gene structure."""

from splicezoo.plugin import TRACKS, Dense, Family, KerasModel, Option, Options, Training, hookimpl
from splicezoo_plugins.scanner.encoder import CELL, encode


def build(options: Options) -> KerasModel:
    from splicezoo_plugins.scanner.network import build_network

    return build_network(options, len(TRACKS))


@hookimpl
def splicezoo_families() -> list[Family]:
    return [
        Family(
            name="scanner",
            summary="Dense multi-resolution network with reading-frame features and gene-structure tracks",
            builder=build,
            encoder=encode,
            options={
                "stem": Option(32, 4, 128),
                "fine": Option(48, 4, 256),
                "middle": Option(64, 4, 256),
                "coarse": Option(80, 4, 256),
                "head": Option(64, 4, 256),
            },
            training=Training(optimizer="muon", learning_rate=0.003, weight_decay=0.2),
            dense=Dense(grid=96, context=1536, track_step=CELL),
        )
    ]
