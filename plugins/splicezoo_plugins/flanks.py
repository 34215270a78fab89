"""Two strong window families. They differ in how they read the flanks: dilated residual blocks, or a BLSTM.

Only the bases next to the junction are read by position. The flanks are pooled over each quarter of the window,
since with a few thousand sites anything finer is learned by heart.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from splicezoo.plugin import (
    RESIDUES,
    Bases,
    Choice,
    Family,
    Floats,
    KerasModel,
    Option,
    Options,
    Training,
    Translation,
    hookimpl,
    one_hot,
)

OPTIONS: dict[str, Option | Choice] = {
    "window": Option(140, 20, 2000),
    "width": Option(32, 4, 256),
    "kernel": Option(5, 1, 63),
    "pooling": Choice(("average", "max")),
    "dropout": Option(0.1, 0.0, 0.9),
}
TRAINING = Training(
    learning_rate=0.005, weight_decay=0.2, batch_size=128, epochs=40, patience=15, crossover=0.5, rotation=0.6
)
_SIGNAL = 7
_POOL, _PARTS = 5, 4


def encode(windows: Bases, translation: Translation) -> Floats:
    """One-hot bases, and whether the frame of the codon that starts at each is open all the way to the junction."""
    middle, stops = windows.shape[1] // 2, translation.sense == RESIDUES.index("*")
    is_open = np.zeros_like(stops)
    for frame in range(3):
        for outwards in (slice(middle - 3 - frame, None, -3), slice(middle + frame, None, 3)):
            is_open[:, outwards] = ~np.logical_or.accumulate(stops[:, outwards], axis=1)
    return np.concatenate([one_hot(windows), is_open[..., None]], axis=-1)


def residual_blocks(x: Any, options: Options) -> Any:
    from keras import initializers, layers

    for block in range(options["blocks"]):
        hidden = layers.Conv1D(options["width"], 3, padding="same", dilation_rate=2**block, activation="relu")(x)
        x = layers.Add()(
            [x, layers.Dense(options["width"], kernel_initializer=initializers.VarianceScaling(0.1))(hidden)]
        )
    return x


def blstm(x: Any, options: Options) -> Any:
    from keras import layers

    return layers.Bidirectional(layers.LSTM(options["width"] // 2, return_sequences=True))(x)


def build(read_flanks: Callable[[Any, Options], Any], options: Options) -> KerasModel:
    import keras
    from keras import layers

    window = keras.Input((options["window"], 5))

    def central(width: int) -> Any:
        before = options["window"] // 2 - width // 2
        return layers.Cropping1D((before, options["window"] - before - width))(window)

    cells = options["window"] // (_POOL * _PARTS) * _PARTS
    motifs = layers.Conv1D(options["width"], options["kernel"], padding="same", activation="relu")(
        central(cells * _POOL)
    )
    pooling = layers.AveragePooling1D if options["pooling"] == "average" else layers.MaxPooling1D
    flanks = layers.AveragePooling1D(cells // _PARTS)(read_flanks(pooling(_POOL)(motifs), options))
    signal = layers.Dense(32, activation="relu")(layers.Flatten()(central(2 * _SIGNAL)))
    x = layers.Dropout(options["dropout"])(layers.Concatenate()([signal, layers.Flatten()(flanks)]))
    return keras.Model(window, layers.Dense(3, activation="softmax")(layers.Dense(32, activation="relu")(x)))


@hookimpl
def splicezoo_families() -> list[Family]:
    blocks = {"blocks": Option(2, 1, 8)}
    return [
        Family(
            "resnet",
            "Dilated residual CNN",
            partial(build, residual_blocks),
            encode,
            OPTIONS | blocks,
            TRAINING,
            translates=True,
        ),
        Family(
            "hybrid",
            "A convolution that feeds a bidirectional LSTM",
            partial(build, blstm),
            encode,
            OPTIONS,
            TRAINING,
            translates=True,
        ),
    ]
