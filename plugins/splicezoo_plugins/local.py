"""A window network that reads a site's own signal base by base, and the motifs around it ever more coarsely.

Its pooling counts from the site, so a substitution's effect has none of the noise that the scanner's grid adds.
"""

from splicezoo.plugin import Family, KerasModel, Option, Options, Training, hookimpl, one_hot

_POOL = 4
_SIGNAL, _NEAR = (24, 8), (56, 40)
"""The bases before and after the junction that are read one by one, and those that are read four at a time."""
_NEAR_CHANNELS, _FAR_CHANNELS = 12, 16


def build(options: Options) -> KerasModel:
    import keras
    from keras import layers

    from splicezoo_plugins.scanner.layers import Convolution
    from splicezoo_plugins.scanner.network import residual

    window, width = options["window"], options["width"]
    bases = keras.Input((window, 4))
    motifs = Convolution(options["motifs"], width=9, relu=True, gain=4.0)(bases)
    fine = residual(residual(Convolution(width, gain=2.0)(layers.AveragePooling1D(_POOL)(motifs)), 3), 3, 2)
    coarse = residual(residual(Convolution(width)(layers.AveragePooling1D(_POOL)(fine)), 3), 3, 3)
    middle = window // 2
    signal = layers.Cropping1D((middle - _SIGNAL[0], window - middle - _SIGNAL[1]))(bases)
    near = layers.Cropping1D(((middle - _NEAR[0]) // _POOL, window // _POOL - (middle + _NEAR[1]) // _POOL))(fine)
    parts = [
        layers.Flatten()(signal),
        layers.Reshape((sum(_NEAR) // _POOL * _NEAR_CHANNELS,))(Convolution(_NEAR_CHANNELS)(near)),
        layers.Reshape((window // _POOL**2 * _FAR_CHANNELS,))(Convolution(_FAR_CHANNELS)(coarse)),
    ]
    features = layers.Concatenate()(parts)
    hidden = layers.Dense(options["hidden"], activation="relu")(features)
    return keras.Model(bases, layers.Dense(3, activation="softmax")(layers.Concatenate()([features, hidden])))


@hookimpl
def splicezoo_families() -> list[Family]:
    return [
        Family(
            name="local",
            summary="Reads a site's signal base by base, and the motifs around it at 1/4 and 1/16 resolution",
            builder=build,
            encoder=one_hot,
            options={
                "window": Option(140, 2 * _NEAR[0], 2000),
                "motifs": Option(24, 4, 256),
                "width": Option(16, 4, 256),
                "hidden": Option(32, 4, 1024),
            },
            training=Training(learning_rate=0.005, weight_decay=0.2, crossover=0.5, rotation=0.6),
        )
    ]
