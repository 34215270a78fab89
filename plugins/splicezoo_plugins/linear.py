"""Logistic regression on one-hot bases: the baseline that every network must beat."""

from splicezoo.plugin import Family, KerasModel, Option, Options, Training, hookimpl, one_hot


def build(options: Options) -> KerasModel:
    import keras

    return keras.Sequential(
        [
            keras.Input((options["window"], 4)),
            keras.layers.Flatten(),
            keras.layers.Dense(3, activation="softmax", kernel_initializer="zeros"),
        ]
    )


@hookimpl
def splicezoo_families() -> list[Family]:
    return [
        Family(
            name="linear",
            summary="Logistic regression on one-hot bases; the baseline",
            builder=build,
            encoder=one_hot,
            options={"window": Option(140, 8, 2000)},
            training=Training(epochs=60),
        )
    ]
