"""The network of "Splice-site identification for exon prediction using bidirectional LSTM-RNN approach"
(2022). The paper gives no embedding size, dropout or batch size, so those defaults are ours."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from splicezoo.plugin import Bases, Family, KerasModel, Option, Options, Paper, Training, find_orfs, hookimpl

TOKENS = np.array([1, 4, 2, 3, 0], np.int32)
"""The paper's A=1, G=2, T=3, C=4, in base-code order, and 0 for N."""
CODE_4_STOPS = ("TAA", "TAG")


def encode(windows: Bases) -> NDArray[np.int32]:
    return TOKENS[windows]


def build(options: Options) -> KerasModel:
    import keras

    return keras.Sequential(
        [
            keras.Input((options["window"],), dtype="int32"),
            keras.layers.Embedding(len(TOKENS), options["embedding"]),
            keras.layers.Dropout(options["dropout"]),
            keras.layers.Bidirectional(keras.layers.LSTM(options["width"])),
            keras.layers.Dense(3, activation="softmax"),
        ]
    )


@hookimpl
def splicezoo_families() -> list[Family]:
    return [
        Family(
            name="cparvum-blstm",
            summary="Embedding and a bidirectional LSTM on 60-nt windows",
            builder=build,
            encoder=encode,
            options={
                "window": Option(60, 8, 2000),
                "embedding": Option(16, 1, 256),
                "width": Option(60, 1, 512),
                "dropout": Option(0.1, 0.0, 0.9),
            },
            training=Training(learning_rate=0.01),
            orfs=find_orfs,
            paper=Paper(
                Training(learning_rate=0.001, batch_size=128, epochs=50, patience=None),
                orfs=partial(find_orfs, stops=CODE_4_STOPS),
            ),
        )
    ]
