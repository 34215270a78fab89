import json
import shutil
from dataclasses import replace

import h5py
import numpy as np
import pytest

from splicezoo.errors import SpliceZooError
from splicezoo.genome.bases import encode
from splicezoo.genome.candidates import ACCEPTOR, DONOR, MOTIFS, find_candidates
from splicezoo.training.on_genomes import train_on_genomes
from splicezoo.training.plan import Plan
from splicezoo.training.source import Source, ancestry
from splicezoo.zoo.bundled import BUNDLED, bundled_models
from splicezoo.zoo.dense import Junctions
from splicezoo.zoo.engine import Hardware
from splicezoo.zoo.model import load_model
from splicezoo.zoo.modelfile import copy_model
from splicezoo.zoo.network import keras_scorer
from splicezoo.zoo.registry import discover
from splicezoo.zoo.scoring import Design

CPU = Hardware(device="cpu")


def outputs(scorer, letters):
    bases = encode(letters[:19_200])
    offsets = {kind: find_candidates(bases, kind) for kind in (DONOR, ACCEPTOR)}
    logits, tracks = scorer.score_stretches(bases[None], {k: Junctions(0 * at, at) for k, at in offsets.items()})
    return np.concatenate([*logits.values(), [] if tracks is None else tracks.ravel()])


@pytest.mark.parametrize("name", ["scanner", "cparvum-blstm"])
def test_a_saved_model_predicts_as_before(keras, fly, letters, tmp_path, name):
    family = discover().family(name)
    design = Design(family, family.configure())
    trained = train_on_genomes(Plan(design.with_training(epochs=1)), [Source.of(fly, {})])
    before = outputs(trained.trainer.scorer, letters)
    trained.save(tmp_path / "model")
    assert [path.name for path in tmp_path.iterdir()] == ["model"]

    model = load_model(tmp_path / "model")
    assert model.card.calibration == trained.calibration
    assert np.allclose(outputs(keras_scorer(design, model.network()), letters), before, atol=1e-4)
    assert np.allclose(outputs(model.runtime(CPU).scorer, letters), before, atol=1e-3)
    plain = keras.models.load_model(shutil.copy(tmp_path / "model", tmp_path / "model.h5"), compile=False)
    assert np.allclose(outputs(keras_scorer(design, plain), letters), before, atol=1e-4)


@pytest.mark.parametrize("name", bundled_models())
def test_bundled_models_are_small_and_their_litert_form_equals_keras(keras, letters, name):
    model = load_model(name)
    assert model.path.stat().st_size <= 3_000_000
    assert (BUNDLED / model.lite_name()).exists()
    assert model.card.motifs == list(MOTIFS)
    scorer, description = model.runtime(CPU, precise=True)
    assert description.startswith("LiteRT in float32")
    expected = outputs(keras_scorer(model.design, model.network()), letters)
    assert np.allclose(outputs(scorer, letters), expected, atol=1e-3)
    scorer, description = model.runtime(CPU)
    assert description.startswith("LiteRT in int8")
    assert np.corrcoef(outputs(scorer, letters), expected)[0, 1] > 0.998


def test_the_human_model_and_its_network_for_variants_are_small_together_and_need_no_keras(splicezoo):
    human = load_model("human")
    second = load_model(human.variant_network)
    assert human.path.stat().st_size + second.path.stat().st_size <= 3_000_000
    assert (BUNDLED / second.lite_name()).exists() and second.runtime(CPU).description.startswith("LiteRT")
    assert "second network" in splicezoo("info", "human").stdout
    assert "second network" not in splicezoo("info", human.path).stdout


@pytest.mark.parametrize("name", bundled_models())
def test_bundled_models_kept_out_the_test_regions_and_the_example(shared, name):
    for data in ancestry(load_model(name)):
        test = shared / "genomes" / data["name"] / "test.bed"
        rows = [line.split() for line in test.read_text().splitlines()] if test.exists() else []
        rows += [["chr2R", "3200000", "4200000"]] * data["name"].startswith("drosophila")
        for name, start, end in rows:
            assert any(own == name and low <= int(start) and int(end) <= high for own, low, high in data["excluded"])


def test_a_copy_with_another_card_keeps_the_network_and_nothing_of_the_old_card(keras, letters, tmp_path):
    model = load_model("general")
    card = replace(model.card, training=model.card.training | {"data": [], "inherited_data": []})
    copy_model(model.path, path := tmp_path / "copy.h5", card)
    copy = load_model(path)
    assert copy.card == card
    saved = len(model.card.to_json()) - len(card.to_json())
    assert model.path.stat().st_size - path.stat().st_size > 0.9 * saved > 100_000
    expected = outputs(keras_scorer(model.design, model.network()), letters)
    for network in (copy.network(), keras.models.load_model(path, compile=False)):
        assert np.array_equal(outputs(keras_scorer(model.design, network), letters), expected)


def edit_card(**changes):
    def edit(file):
        file.attrs["splicezoo"] = json.dumps(json.loads(file.attrs["splicezoo"]) | changes)

    return edit


def replace_kernel(make):
    def edit(file):
        paths = []
        file.visit(paths.append)
        path = next(path for path in paths if path.endswith("kernel"))
        values = file.pop(path)[()]
        make(file, path, values)

    return edit


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda file: file.attrs.pop("splicezoo"), "not written by splicezoo"),
        (edit_card(format_version=99), "needs a newer splicezoo"),
        (edit_card(family="gone", package="some-package"), "needs the package some-package"),
        (edit_card(revision=99), "saved by revision 99"),
        (edit_card(options={"depth": 10**9}), "depth must be"),
        (edit_card(calibration={}), "not a usable model file"),
        (edit_card(options={"depth": 2}), "do not fit"),
        (replace_kernel(lambda file, path, values: file.create_dataset(path, data=values * 2)), "no longer gives"),
        (replace_kernel(lambda file, path, values: file.create_dataset(path, data=values, shuffle=True)), "filtered"),
        (replace_kernel(lambda file, path, _: file.__setitem__(path, h5py.ExternalLink("other.h5", "x"))), "link"),
    ],
)
def test_a_damaged_or_foreign_file_is_refused(cnn_model, tmp_path, edit, message):
    path = shutil.copy(cnn_model, tmp_path / "model.h5")
    with h5py.File(path, "r+") as file:
        edit(file)
    with pytest.raises(SpliceZooError, match=message):
        load_model(path).runtime(CPU)


def test_layer_configs_are_never_read(cnn_model, letters, tmp_path):
    path = shutil.copy(cnn_model, tmp_path / "model.h5")
    with h5py.File(path, "r+") as file:
        file.attrs["model_config"] = "not even JSON"
    edited, original = (outputs(load_model(model).runtime(CPU).scorer, letters) for model in (path, cnn_model))
    assert np.array_equal(edited, original)
