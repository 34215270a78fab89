import importlib
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from splicezoo.errors import SpliceZooError
from splicezoo.plugin import one_hot
from splicezoo.testing import check_family
from splicezoo.zoo.registry import discover

LINEAR, SCANNER = map(discover().family, ("linear", "scanner"))


def network(middle, activation="softmax", classes=3, trainable=True):
    def build(options):
        import keras

        window = keras.Input((options["window"], 4))
        flat = keras.layers.Flatten()(middle(keras, window))
        scale = keras.layers.Dense(classes, activation=activation)
        if trainable:
            return keras.Model(window, scale(flat))
        return keras.Model(window, keras.layers.Softmax()(keras.layers.Rescaling(0)(scale(flat))))

    return partial(build)


BROKEN = {
    "encoder shapes: for 1 windows": replace(LINEAR, encoder=lambda windows: one_hot(windows)[..., :3]),
    "unknown bases: .*IndexError": replace(LINEAR, encoder=lambda windows: np.eye(4, dtype="f")[windows]),
    "output range: .*softmax": replace(LINEAR, builder=network(lambda k, x: x, "sigmoid")),
    r"output range: .*\(256, 2\)": replace(LINEAR, builder=network(lambda k, x: x, classes=2)),
    "batch order": replace(LINEAR, encoder=lambda windows: (x := one_hot(windows)) - x.mean(axis=0)),
    "context": replace(SCANNER, dense=replace(SCANNER.dense, context=0)),
    "training step": replace(LINEAR, builder=network(lambda k, x: x, trainable=False)),
    "save and load": replace(LINEAR, builder=network(lambda k, x: k.layers.Lambda(lambda y: y)(x))),
}


@pytest.mark.parametrize("name", discover().families)
def test_every_installed_family_conforms(name):
    check_family(name)


def test_the_example_package_conforms(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "plugins" / "example")
    check_family(*importlib.import_module("splicezoo_example").splicezoo_families())


@pytest.mark.parametrize("reason", BROKEN)
def test_a_broken_family_fails_with_its_reason(reason):
    with pytest.raises(SpliceZooError, match=f"^{reason}"):
        check_family(BROKEN[reason])


def test_a_heavy_import_fails(write, monkeypatch, tmp_path):
    write("heavy.py", "import keras\n\ndef build(options): ...\n")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(SpliceZooError, match="importing heavy loads keras"):
        check_family(replace(LINEAR, builder=importlib.import_module("heavy").build))


def test_the_command_lists_every_check(splicezoo):
    assert splicezoo("check-plugin", "linear").stdout.count("ok    linear: ") == 10
    assert "did you mean linear?" in splicezoo("check-plugin", "liner", status=1).stderr
