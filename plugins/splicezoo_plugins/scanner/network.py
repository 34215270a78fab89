"""A trunk that reads the stretch at 1/6, 1/24 and 1/96 resolution, and a small head for each kind of site."""

from typing import Any

import keras
from keras import layers

from splicezoo.plugin import KerasModel, Options
from splicezoo_plugins.scanner.encoder import ACCEPTOR_WINDOW, CELL, DONOR_WINDOW, FRAME_FEATURES
from splicezoo_plugins.scanner.layers import Convolution, TakeCells


def build_network(options: Options, tracks: int) -> KerasModel:
    bases = keras.Input((None, 4), name="bases")
    frames = keras.Input((None, FRAME_FEATURES), name="frames")
    cells = _trunk(bases, frames, options)
    donor_inputs, donors = _head(cells, "donor", sum(DONOR_WINDOW), options["head"])
    acceptor_inputs, acceptors = _head(cells, "acceptor", sum(ACCEPTOR_WINDOW), options["head"])
    structure = layers.Softmax(name="tracks")(Convolution(tracks, gain=0.1)(cells))
    return keras.Model([bases, frames, *donor_inputs, *acceptor_inputs], [donors, acceptors, structure])


def _trunk(bases: Any, frames: Any, options: Options) -> Any:
    motifs = Convolution(options["stem"], width=9, relu=True, gain=4.0)(bases)
    fine = layers.Add()(
        [Convolution(options["fine"], fold=CELL)(motifs), Convolution(options["fine"], gain=0.5)(frames)]
    )
    fine = _residual(fine, 3)
    middle = _residual(_residual(Convolution(options["middle"], fold=4)(fine), 3), 3)
    coarse = Convolution(options["coarse"], fold=4)(middle)
    for _ in range(4):
        coarse = _residual(coarse, 5)
    middle = _residual(_join(middle, coarse), 3)
    return _residual(_join(fine, middle), 1)


def _residual(x: Any, width: int) -> Any:
    hidden = Convolution(x.shape[-1], width, relu=True, gain=2.0)(x)
    return layers.Add()([x, Convolution(x.shape[-1], gain=0.1)(hidden)])


def _join(finer: Any, coarser: Any) -> Any:
    return layers.Add()([finer, Convolution(finer.shape[-1], unfold=4, gain=0.1)(coarser)])


def _head(cells: Any, kind: str, window: int, width: int) -> tuple[list[Any], Any]:
    near = keras.Input((window * 4,), name=f"{kind}_bases")
    frames = keras.Input((CELL + FRAME_FEATURES,), name=f"{kind}_frames")
    cell = keras.Input((), dtype="int32", name=f"{kind}_cell")
    x = layers.Concatenate()([near, frames, TakeCells()(cells, cell)])
    x = layers.Dense(width, activation="relu")(x)
    x = layers.Dense(width // 2, activation="relu")(x)
    rare = keras.initializers.Constant(-5.0)
    return [near, frames, cell], layers.Dense(1, bias_initializer=rare, name=kind)(x)
