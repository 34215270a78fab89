"""A model halfway between the default and that of a related species.

A species' model was tuned from the default, so the mean of their weights is a network that works. On a relative of
that species it tends to beat the default, with less risk than the species' own model.
"""

from dataclasses import replace
from pathlib import Path

from splicezoo.training.source import ancestry
from splicezoo.zoo.engine import Hardware, start_keras
from splicezoo.zoo.family import Arrays
from splicezoo.zoo.model import Model, open_model_file
from splicezoo.zoo.modelfile import write_model
from splicezoo.zoo.network import keras_scorer
from splicezoo.zoo.new_card import new_card


def mixed(first: Arrays, second: Arrays, share: float) -> Arrays:
    """The weights that lie this share of the way from the first to the second."""
    return [one + share * (other - one) for one, other in zip(first, second, strict=True)]


def blend(default: Model, relative: Model, folder: Path, hardware: Hardware) -> Model:
    """It keeps the default's calibration, and its card lists the training data of both."""
    start_keras(hardware)
    network, card, name = default.network(), default.card, f"{default.name}+{relative.name}"
    network.set_weights(mixed(network.get_weights(), relative.network().get_weights(), 0.5))
    data = [one for one in ancestry(relative) if one not in ancestry(default)]
    training = card.training | {"started_from": name, "inherited_data": [*card.training["inherited_data"], *data]}
    card = new_card(keras_scorer(default.design, network), card.motifs, card.calibration, training, {})
    write_model(path := folder / f"{name}.h5", network, card)
    return replace(open_model_file(path), name=name)
