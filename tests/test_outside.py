"""Outside weights, on small random networks in the layout of the `spliceai` package."""

import sys
from dataclasses import replace
from itertools import count
from pathlib import Path

import h5py
import numpy as np
import pytest
from scipy.special import softmax

import splicezoo as api
from splicezoo.datasets import example
from splicezoo.genome.bases import encode, one_hot, reverse_complement
from splicezoo.zoo import outside
from splicezoo.zoo.engine import Hardware
from splicezoo.zoo.registry import discover

GROUPS, WIDTH, REACH, NETWORKS = ((11, 1), (11, 4), (21, 10)), 3, 1_000, 2
SCORES = ["DS_AG", "DS_AL", "DS_DG", "DS_DL"]


def published_network(file, bases):
    """The probabilities of none, acceptor and donor, in NumPy. A layer that the file lacks gets random weights."""
    numbers, rng = {"conv1d": count(1), "batch_normalization": count(1)}, np.random.default_rng(int(file.filename[-4]))

    def weights(kind, **random):
        layer = f"{kind}_{next(numbers[kind])}"
        paths = {f"model_weights/{layer}/{layer}/{name}:0": values for name, values in random.items()}
        return [(file[at] if at in file else file.create_dataset(at, data=new))[()] for at, new in paths.items()]

    def convolve(x, size=1, dilation=1, filters=WIDTH):
        kernel = rng.normal(0, (size * WIDTH) ** -0.5, (size, x.shape[1], filters))
        kernel, bias = weights("conv1d", kernel=kernel, bias=rng.normal(0, 0.1, filters))
        padded = np.pad(x, ((size // 2 * dilation,) * 2, (0, 0)))
        return bias + sum(padded[tap * dilation :][: len(x)] @ kernel[tap] for tap in range(size))

    def activate(x):
        names = "gamma", "beta", "moving_mean", "moving_variance"
        random = dict(zip(names, rng.uniform(0.5, 1, (4, WIDTH)), strict=True))
        gamma, beta, mean, variance = weights("batch_normalization", **random)
        return np.maximum((x - mean) / np.sqrt(variance + 0.001) * gamma + beta, 0)

    x = convolve(np.pad(one_hot(bases), ((REACH, REACH), (0, 0))))
    total = convolve(x)
    for group in GROUPS:
        for _ in range(4):
            x = x + convolve(activate(convolve(activate(x), *group)), *group)
        total = total + convolve(x)
    return softmax(convolve(total[REACH:-REACH], filters=3), axis=1)


def ensemble(package, bases, networks=NETWORKS):
    outputs = []
    for number in range(1, networks + 1):
        with h5py.File(package / "models" / f"spliceai{number}.h5", "a") as file:
            outputs.append(published_network(file, bases))
    return np.mean(outputs, axis=0)


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("site") / "spliceai").joinpath("models").mkdir(parents=True)
    (folder / "__init__.py").write_text("raise SystemExit('its code must not run')")
    ensemble(folder, encode("A"), networks=5)
    options = {"context": 2 * REACH, "width": WIDTH, "networks": NETWORKS}
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder.parent)
        patch.setitem(discover().models, "spliceai", replace(discover().models["spliceai"], options=options))
        yield folder


@pytest.fixture(scope="module")
def model(package):
    return api.load_model("spliceai")


@pytest.mark.parametrize("annotated", [False, True])
def test_variant_scores_are_the_published_networks(package, model, letters, write, annotated):
    """One variant breaks an annotated donor, and one lies so near the end that Ns are read."""
    genome = letters[:1_500] + "GT" + letters[:96] + "AG" + letters[2_000:3_500]
    exons = "".join(f"c\t.\texon\t{first}\t{last}\t.\t+\t.\tParent=t\n" for first, last in ((1, 1_500), (1_601, 3_100)))
    annotation = write("genes.gff3", exons) if annotated else None
    names = [f"c-{at}-{genome[at - 1]}-{'CA'[genome[at - 1] == 'C']}" for at in (1_501, 100)]
    table = api.score_variants({"c": genome}, names, model, annotation=annotation, threads=1)
    assert len(table) == (2 if annotated else 4)
    for row in table.itertuples():
        ref, alt = (
            ensemble(package, bases) if row.STRAND == "+" else ensemble(package, reverse_complement(bases))[::-1]
            for bases in map(encode, (genome, genome[: row.POS - 1] + row.ALT + genome[row.POS :]))
        )
        change = (alt - ref)[row.POS - 51 : row.POS + 50]
        expected = [(sign * change[:, column]).max() for column in (1, 2) for sign in (1, -1)]
        assert max(expected) > 0.02
        assert [getattr(row, name) for name in SCORES] == pytest.approx(expected, abs=2e-4)


def test_a_network_that_is_too_deep_for_litert_runs_on_keras(model):
    assert model.runtime(Hardware(1, "cpu")).description == "Keras on the CPU"


def test_it_is_calibrated_without_training_and_keeps_its_terms(model, fly, splicezoo, write, tmp_path):
    rest = write("rest.bed", f"{next(iter(fly.contigs))}\t250000\t1000000\n")
    data = example.GENOME, example.ANNOTATION, "--exclude", rest, "--threads", 1, "-o", tmp_path / "mine.h5"
    assert "give one to start from" in splicezoo("train", *data, "--epochs", 0, status=1).stderr
    splicezoo("train", *data, "--from", "spliceai", "--epochs", 0)
    mine = api.load_model(tmp_path / "mine.h5")
    assert all(map(np.array_equal, mine.network().get_weights(), model.network().get_weights(), strict=True))
    # These random networks call a third of all bases donors.
    assert mine.card.calibration.odds["donor"].intercept < -3
    assert model.card.calibration.is_raw and not mine.card.calibration.is_raw
    assert replace(model.card.calibration, method="in other words").is_raw
    for command in (["list"], ["info", "spliceai"], ["info", mine.path]):
        assert "non-commercial" in splicezoo(*command).stdout


def test_windows_cannot_calibrate(model, hs3d, tmp_path):
    with pytest.raises(api.SpliceZooError, match="needs a genome"):
        api.train(dataset=hs3d, output=tmp_path / "mine.h5", start=model, epochs=0)


def test_it_is_converted_again_only_if_the_weights_change_or_the_cache_is_damaged(package, model, monkeypatch, write):
    converted, conversions = write("converted.h5", model.path.read_bytes()), []
    monkeypatch.setattr(outside, "_converted", lambda *_: conversions.append(1) or converted)
    assert (api.load_model("spliceai").path, conversions) == (model.path, [])
    with h5py.File(package / "models" / "spliceai5.h5", "a") as file:
        file.attrs["changed"] = 1
    path = api.load_model("spliceai").path
    assert path != model.path
    path.write_bytes(b"damaged")
    assert (api.load_model("spliceai").path, len(conversions)) == (path, 2)
    monkeypatch.setenv("XDG_CACHE_HOME", str(converted / "no-folder"))
    assert api.load_model("spliceai").path == converted


def test_missing_weights_are_named_with_their_terms(splicezoo, monkeypatch):
    monkeypatch.setattr(sys, "path", [folder for folder in sys.path if not Path(folder, "spliceai").exists()])
    error = splicezoo("info", "spliceai", status=1).stderr
    assert "pip install --no-deps spliceai" in error and "non-commercial" in error


def test_the_manuals_offer_loads_weights_and_refuses_others(keras, tmp_path, monkeypatch):
    page = (Path(__file__).parents[1] / "docs" / "plugins.md").read_text()
    exec(page.split("## Outside weights")[1].split("```python")[1].split("```")[0], names := {"__name__": "manual"})
    [offer], rng = names["splicezoo_models"](), np.random.default_rng(0)
    monkeypatch.setitem(discover().models, offer.name, offer)
    monkeypatch.setenv("HOME", str(tmp_path))
    with pytest.raises(api.SpliceZooError, match=r"their-pwm: .*pwm\.npz"):
        api.load_model(offer.name)
    np.savez(tmp_path / "pwm.npz", kernel=(kernel := rng.normal(size=(80, 3)).astype("f")), bias=np.zeros(3))
    assert np.array_equal(api.load_model(offer.name).network().get_weights()[0], kernel)
    np.savez(tmp_path / "pwm.npz", kernel=kernel[:40], bias=np.zeros(3))
    with pytest.raises(api.SpliceZooError, match="their-pwm: its weights cannot be loaded: ValueError"):
        api.load_model(offer.name)
