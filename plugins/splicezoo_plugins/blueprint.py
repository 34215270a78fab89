"""The five families of "An automated framework for evaluation of deep learning models for splice site
predictions" (Scientific Reports, 2023). They differ only in the block that is stacked `depth` times."""

from functools import partial
from typing import Any

from splicezoo.plugin import Family, KerasModel, Option, Options, Training, hookimpl, one_hot

SUMMARIES = {
    "cnn": "Stacked convolutions, 4 filters of width 3",
    "lstm": "Stacked LSTMs of 2 units",
    "gru": "Stacked GRUs of 2 units",
    "blstm": "Stacked bidirectional LSTMs, 2 units a direction",
    "bgru": "Stacked bidirectional GRUs, 2 units a direction",
}
CONVOLUTIONAL = Training(learning_rate=0.005, batch_size=32, epochs=40)
RECURRENT = Training(learning_rate=0.03, batch_size=128, epochs=24, xla=True)
"""A recurrent step costs nearly the same whatever its batch, so these take few large ones."""


def block(name: str) -> Any:
    from keras import layers

    if name == "cnn":
        return layers.Conv1D(4, 3, padding="same", activation="relu")
    recurrent = (layers.LSTM if name.endswith("lstm") else layers.GRU)(2, return_sequences=True)
    # The paper's text averages the two directions, but its parameter counts need them concatenated.
    return layers.Bidirectional(recurrent) if name.startswith("b") else recurrent


def build(name: str, options: Options) -> KerasModel:
    import keras

    return keras.Sequential(
        [
            keras.Input((options["window"], 4)),
            *(block(name) for _ in range(options["depth"])),
            keras.layers.MaxPooling1D(7),
            keras.layers.Flatten(),
            keras.layers.Dense(5, activation="relu"),
            keras.layers.Dense(3, activation="softmax"),
        ]
    )


@hookimpl
def splicezoo_families() -> list[Family]:
    return [
        Family(
            name=name,
            summary=summary,
            builder=partial(build, name),
            encoder=one_hot,
            options={"depth": Option(1, 1, 64, sweep=(1, 2, 3, 4, 5)), "window": Option(140, 14, 2000)},
            training=CONVOLUTIONAL if name == "cnn" else RECURRENT,
        )
        for name, summary in SUMMARIES.items()
    ]
