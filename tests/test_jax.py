"""Training on Keras's JAX backend, which compiles each shape of batch anew."""

import os
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest

import splicezoo as api
from splicezoo.training.source import Source
from splicezoo.training.stretches import StretchPool, stretch_schedule
from splicezoo.zoo.engine import Hardware


@pytest.mark.parametrize("structured", [False, True])
def test_its_batches_have_few_shapes_and_the_same_loss(keras, fly, monkeypatch, structured):
    from splicezoo.training.losses import total_loss

    model, pools = api.load_model(), [StretchPool(Source.of(fly, {}).training)]
    scorer = model.runtime(Hardware(1, "cpu"), precise=True).scorer
    schedule = stretch_schedule(model.design, pools, pools, [1], model.card.calibration, steps=12)
    shapes, losses = {}, {}
    for backend in ("tensorflow", "jax"):
        monkeypatch.setenv("KERAS_BACKEND", backend)
        rng = np.random.default_rng(0)
        batches = list(schedule.structure_epoch(rng, scorer) if structured else schedule.epoch(rng))
        shapes[backend] = {tuple(array.shape for array in inputs) for inputs, _ in batches}
        losses[backend] = [total_loss(model.design.family, targets, scorer.run(inputs)) for inputs, targets in batches]
    assert len(shapes["jax"]) <= 2 < len(shapes["tensorflow"])
    assert losses["jax"] == pytest.approx(losses["tensorflow"], rel=1e-3)


@pytest.mark.skipif(not find_spec("jax"), reason="JAX is not installed")
@pytest.mark.parametrize("family", ["resnet", "splam"])
def test_it_trains_a_model_that_opens_anywhere(hs3d, letters, tmp_path, family):
    path = tmp_path / "model.h5"
    command = [sys.executable, "-m", "splicezoo", "train", "--dataset", hs3d, "--family", family, "-o", path]
    subprocess.run(command, env=os.environ | {"KERAS_BACKEND": "jax"}, check=True)
    assert api.load_model(path).card.metrics[hs3d.name]["auc_pr"] > 0.85
    assert len(api.score(letters[:500], path, device="cpu"))
