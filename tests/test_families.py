import json
import os
import random
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from splicezoo.errors import SpliceZooError
from splicezoo.genome.bases import encode
from splicezoo.plugin import hookimpl
from splicezoo.zoo.network import build_network
from splicezoo.zoo.registry import discover
from splicezoo.zoo.scoring import Design

FAMILIES = discover().families

THIRD_PARTY = """
import os
from dataclasses import replace
from splicezoo.plugin import hookimpl
from splicezoo_plugins import linear

@hookimpl
def splicezoo_families():
    [family] = linear.splicezoo_families()
    return [
        replace(family, name="mine", revision=int(os.environ["REVISION"]), older=(replace(family, name="mine"),)),
        replace(family, name="cursed", builder=lambda options: 1 / 0),
        replace(family, name="deadly", builder=lambda options: os._exit(9)),
    ]
"""


def network(name, **options):
    return build_network(Design(FAMILIES[name], FAMILIES[name].configure(options)))


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("cnn", {1: 475, 2: 527, 3: 579, 4: 631, 5: 683}),
        ("blstm", {1: 535, 2: 647, 3: 759, 4: 871, 5: 983}),
        ("bgru", {1: 519, 2: 615, 3: 711, 4: 807, 5: 903}),
        ("lstm", {5: 439}),
        ("gru", {5: 415}),
    ],
)
def test_the_blueprint_has_the_papers_parameter_counts(keras, name, counts):
    assert {depth: network(name, depth=depth).count_params() for depth in counts} == counts


def test_cparvum_blstm_is_the_papers_network(keras):
    assert FAMILIES["cparvum-blstm"].encoder(encode("AGTCN")).tolist() == [1, 2, 3, 4, 0]
    built = network("cparvum-blstm")
    assert [type(layer).__name__ for layer in built.layers] == ["Embedding", "Dropout", "Bidirectional", "Dense"]
    assert built.input_shape == (None, 60)


def test_options_are_bounded():
    for options in ({"depth": 10**6}, {"depth": 1.5}, {"depth": "1"}, {"height": 3}, {"pooling": "min"}):
        with pytest.raises(SpliceZooError):
            FAMILIES["cnn"].configure(options)


def test_a_taken_name_is_skipped_and_the_rest_of_its_plugin_is_kept():
    offers = [replace(FAMILIES["linear"], name=name) for name in ("cnn", "new")]
    registry = discover.__wrapped__()
    registry.add(SimpleNamespace(splicezoo_families=hookimpl(lambda: offers)), "other")
    assert registry.failures == ["other: its Family 'cnn' is skipped, as the name is taken by splicezoo"]
    assert (registry.packages["cnn"], registry.packages["new"]) == ("splicezoo", "other")


def test_a_third_party_family_competes_and_broken_ones_are_named(tmp_path):
    (tmp_path / "extra.py").write_text(THIRD_PARTY)
    (tmp_path / "extra-1.dist-info").mkdir()
    (tmp_path / "extra-1.dist-info/METADATA").write_text("Name: extra\nVersion: 1\n")
    (tmp_path / "extra-1.dist-info/entry_points.txt").write_text(
        "[splicezoo]\ngood = extra\nbad = no_such_module\nnewer = newer\n"
    )
    (tmp_path / "newer.py").write_text("from splicezoo.plugin import require_api\nrequire_api(99)")

    def run(*arguments, plugin=True, revision=1):
        environment = os.environ | {"PYTHONPATH": str(tmp_path) if plugin else "", "REVISION": str(revision)}
        command = [sys.executable, "-m", "splicezoo", *map(str, arguments)]
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    listed = run("list", "--json")
    assert {"mine", "cnn"} <= {family["name"] for family in json.loads(listed.stdout)["families"]}
    assert "plugin bad (extra) failed: ModuleNotFoundError" in listed.stderr
    assert "plugin newer (extra) failed: it needs plugin API 99" in listed.stderr

    evaluated = run(
        "evaluate",
        "--family",
        "deadly",
        "cursed",
        "mine",
        "--threads",
        1,
        "--folds",
        2,
        "--epochs",
        2,
        "--out",
        tmp_path / "run",
    )
    assert evaluated.returncode == 0, evaluated.stderr
    assert "the builder of cursed failed: ZeroDivisionError" in evaluated.stderr
    assert "deadly failed: its worker process died" in evaluated.stderr
    assert [line.split(",")[0] for line in (tmp_path / "run/leaderboard.csv").open()] == [
        "family",
        "mine",
        "deadly",
        "cursed",
    ]
    assert run("info", tmp_path / "run/best.h5", revision=2).returncode == 0
    assert "needs the package extra" in run("info", tmp_path / "run/best.h5", plugin=False).stderr


def test_first_weights_do_not_depend_on_other_users_of_pythons_generator(keras):
    """This fails if Keras renames the private attribute that `build_network` replaces."""
    family = FAMILIES["cnn"]

    def disturbed(options):
        random.random()  # as another thread of a Dask worker may
        return family.builder(options)

    other = build_network(Design(replace(family, builder=disturbed), family.configure()))
    assert all(map(np.array_equal, network("cnn").get_weights(), other.get_weights(), strict=True))
