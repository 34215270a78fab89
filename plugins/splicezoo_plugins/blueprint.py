"""The five families of "An automated framework for evaluation of deep learning models for splice site
predictions" (Scientific Reports, 2023). They differ only in the block that is stacked `depth` times."""

from functools import partial
from typing import Any

from splicezoo.plugin import Choice, Family, KerasModel, Option, Options, Training, hookimpl, one_hot

SUMMARIES = {
    "cnn": "Stacked convolutions, 4 filters of width 3",
    "lstm": "Stacked LSTMs of 2 units",
    "gru": "Stacked GRUs of 2 units",
    "blstm": "Stacked bidirectional LSTMs, 2 units a direction",
    "bgru": "Stacked bidirectional GRUs, 2 units a direction",
}
OPTIONS: dict[str, Option | Choice] = {
    "depth": Option(1, 1, 64, sweep=(1, 2, 3, 4, 5)),
    "window": Option(140, 14, 2000),
    "width": Option(2, 1, 256),
    "pooling": Choice(("max", "average")),
    "pool": Option(7, 1, 14),
    "dropout": Option(0.0, 0.0, 0.9),
}
CONVOLUTIONAL = Training(learning_rate=0.005, batch_size=32, epochs=40)
RECURRENT = Training(learning_rate=0.03, batch_size=128, epochs=24)


def block(name: str, options: Options) -> Any:
    from keras import layers

    if name == "cnn":
        return layers.Conv1D(options["width"], options["kernel"], padding="same", activation="relu")
    recurrent = (layers.LSTM if name.endswith("lstm") else layers.GRU)(options["width"], return_sequences=True)
    # The paper's text averages the two directions, but its parameter counts need them concatenated.
    return layers.Bidirectional(recurrent) if name.startswith("b") else recurrent


def build(name: str, options: Options) -> KerasModel:
    import keras
    from keras import layers

    pooling = layers.MaxPooling1D if options["pooling"] == "max" else layers.AveragePooling1D
    return keras.Sequential(
        [
            keras.Input((options["window"], 4)),
            *(block(name, options) for _ in range(options["depth"])),
            pooling(options["pool"]),
            layers.Flatten(),
            *([layers.Dropout(options["dropout"])] if options["dropout"] else []),
            layers.Dense(5, activation="relu"),
            layers.Dense(3, activation="softmax"),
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
            options=OPTIONS | ({"width": Option(4, 1, 256), "kernel": Option(3, 1, 63)} if name == "cnn" else {}),
            training=CONVOLUTIONAL if name == "cnn" else RECURRENT,
        )
        for name, summary in SUMMARIES.items()
    ]
