"""A small transformer on codon-sized words, as an example of a package that adds a family to splicezoo."""

import numpy as np
from numpy.typing import NDArray

from splicezoo.plugin import Bases, Family, KerasModel, Option, Options, Training, hookimpl, require_api

require_api(1)

WORD = 3
VOCABULARY = 5**WORD


def encode(windows: Bases) -> NDArray[np.int32]:
    """A number for each run of three bases. N is a fifth letter."""
    words = windows[:, : windows.shape[1] // WORD * WORD].reshape(len(windows), -1, WORD)
    return np.asarray(words @ 5 ** np.arange(WORD), np.int32)


def build(options: Options) -> KerasModel:
    import keras
    from keras import layers

    from splicezoo_example.layers import AddPositions

    width = options["width"]
    words = keras.Input((options["window"] // WORD,), dtype="int32")
    x = AddPositions()(layers.Embedding(VOCABULARY, width)(words))
    for _ in range(options["blocks"]):
        normal = layers.LayerNormalization()(x)
        x = layers.Add()([x, layers.MultiHeadAttention(2, width // 2)(normal, normal)])
        hidden = layers.Dense(2 * width, activation="relu")(layers.LayerNormalization()(x))
        x = layers.Add()([x, layers.Dense(width)(hidden)])
    return keras.Model(words, layers.Dense(3, activation="softmax")(layers.Dropout(0.2)(layers.Flatten()(x))))


@hookimpl
def splicezoo_families() -> list[Family]:
    return [
        Family(
            name="transformer",
            summary="A small transformer on 3-base words",
            builder=build,
            encoder=encode,
            options={"window": Option(60, 12, 600), "width": Option(16, 4, 256), "blocks": Option(1, 1, 8)},
            training=Training(learning_rate=0.002, weight_decay=0.1, mutation=0.05),
        )
    ]
