"""Resuming a stored run: what is kept, what is run again, and what is refused."""

import errno
import fcntl
import json
import shutil
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from splicezoo.datasets import example
from splicezoo.errors import SpliceZooError
from splicezoo.evaluation import identity, record
from splicezoo.evaluation.configurations import configurations
from splicezoo.evaluation.data import Protocol, comparisons
from splicezoo.evaluation.identity import Identity
from splicezoo.evaluation.lock import locked
from splicezoo.evaluation.plugin_code import code_digest, source_digest
from splicezoo.evaluation.store import open_run
from splicezoo.progress import SILENT
from splicezoo.zoo.family import Training
from splicezoo.zoo.offers import GenomeFiles
from splicezoo.zoo.registry import discover

STORED = Path(__file__).with_name("format-1")
LINEAR, CNN = discover().family("linear"), discover().family("cnn")


@pytest.fixture
def run(tmp_path):
    return Path(shutil.copytree(STORED / "run", tmp_path / "run"))


def opened(run, *families, epochs=2, force=False):
    rows = configurations(families, {"window": [20], "depth": [1]}, epochs=epochs)
    protocol = Protocol(folds=2)
    data = list(comparisons(STORED / "windows.csv", rows, protocol, SILENT))
    return open_run(run, Identity(data, protocol), force, SILENT)


def contents(folder):
    return {
        path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name not in ("run.json", ".lock")
    }


def test_format_1_is_migrated_with_its_folds_and_its_model(run):
    for _ in range(2):
        with opened(run, LINEAR) as folder:
            assert folder.load(0, 0) and folder.load(0, 1)
            folder.begin()
            assert Path(folder.model(0, 0)).read_bytes() == (STORED / "run" / "best.h5").read_bytes()
        assert json.loads((run / "run.json").read_text())["format_version"] == 2


def test_more_families_leave_the_stored_folds_to_their_own(run):
    with opened(run, CNN, LINEAR) as folder:
        result = folder.load(1, 0)
        assert result and folder.load(0, 0) is None
        folder.save(0, 0, replace(result, parameters=7))
        assert Path(folder.model(0, 1)).exists()
        assert not Path(folder.model(0, 0)).exists()
    assert (run / "earlier-1" / "best.h5").read_bytes() == (STORED / "run" / "best.h5").read_bytes()
    with opened(run, LINEAR, CNN) as folder:
        assert folder.load(0, 0) == result and folder.load(1, 0).parameters == 7


@pytest.mark.parametrize("change", ["revision", "code"])
def test_an_updated_family_is_run_again_and_nothing_is_lost(run, monkeypatch, change):
    with opened(run, LINEAR) as folder:
        folder.begin()
        result = folder.load(0, 0)
    before, updated = contents(run), LINEAR
    with monkeypatch.context() as patch:
        if change == "code":
            patch.setattr(identity, "code_digest", lambda family: "edited")
        else:
            updated = replace(LINEAR, revision=2, options={**LINEAR.options, "kernel": CNN.options["kernel"]})
        with opened(run, updated) as folder:
            assert folder.load(0, 0) is None and folder.load(0, 1) is None
            folder.save(0, 0, replace(result, parameters=7))
    assert before < contents(run) and not (run / "best.h5").exists()
    with opened(run, LINEAR) as folder:
        assert folder.load(0, 0) == result


def test_a_new_training_setting_with_a_default_keeps_the_folds(run, monkeypatch):
    @dataclass(frozen=True)
    class Later(Training):
        warm_up: int = 0

    monkeypatch.setattr(record, "Training", Later)
    with opened(run, replace(LINEAR, training=Later(**vars(LINEAR.training)))) as folder:
        assert folder.load(0, 0)


def test_a_family_with_wider_windows_keeps_the_folds_on_a_genome(tmp_path):
    def identified(*windows):
        rows = configurations([LINEAR], {"window": windows})
        data = list(comparisons(GenomeFiles(example.GENOME, example.ANNOTATION), rows, Protocol(), SILENT))
        return Identity(data, Protocol()), data[0].dataset

    (narrow, dataset), (wide, _) = identified(160), identified(400, 160)
    [row] = narrow.record().rows
    old = {"protocol": "standard", "folds": 10, "seed": 0, "data": [dataset.digest()], "configurations": [row]}
    for stored in (narrow.record(), record.Record(**wide.migrated(old, tmp_path))):
        assert stored.differences(wide.record()) == []
        assert stored.including(wide.record().rows).current == [1, 0]


@pytest.mark.parametrize(("family", "epochs"), [(CNN, 2), (LINEAR, 3)])
def test_another_run_is_refused_and_force_waits_for_a_first_fold(run, family, epochs):
    with pytest.raises(SpliceZooError, match="differs in its configurations"), opened(run, family, epochs=epochs):
        pass
    (run / "best.h5").chmod(0o600)
    with opened(run, family, epochs=epochs, force=True) as folder:
        assert folder.load(0, 0) is None and contents(run) == contents(STORED / "run")
        folder.begin()
        assert not contents(run)
        (run / "best.h5").touch()
    assert (run / "best.h5").stat().st_mode & 0o777 == 0o600


def test_a_write_protected_result_is_not_replaced(run):
    (run / "leaderboard.csv").chmod(0o444)
    with pytest.raises(SpliceZooError, match=r"leaderboard\.csv: is write-protected"), opened(run, LINEAR):
        pass


@pytest.mark.parametrize("flock_error", [None, errno.ENOLCK, errno.ENOSYS])
def test_a_folder_takes_one_run_at_a_time(run, monkeypatch, flock_error):
    def fail(*arguments):
        raise OSError(flock_error, "no locks here")

    if flock_error:
        monkeypatch.setattr(fcntl, "flock", fail)
    with locked(run), pytest.raises(SpliceZooError, match="another run is using"), opened(run, LINEAR, force=True):
        pass
    with opened(run, LINEAR) as folder:
        assert folder.load(0, 0)


def test_a_digest_follows_a_plugins_own_imports_and_no_comments(tmp_path):
    files = {
        "mine/__init__.py": "import numpy, helper\ndef build():\n    from .layers import WIDTH\n",
        "mine/layers.py": "WIDTH = 1\n",
        "helper.py": "RATE = 1\n",
        "mine/other_family.py": "",
        "numpy/__init__.py": "",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)

    def changes_digest(name, added):
        before = source_digest("mine", tmp_path, "mine")
        (tmp_path / name).write_text((tmp_path / name).read_text() + added)
        return source_digest("mine", tmp_path, "mine") != before

    assert [changes_digest(name, "X = 2\n") for name in files] == [True, True, True, False, False]
    assert not changes_digest("mine/layers.py", '"""A docstring."""\n# a comment\n')


def test_a_family_is_digested_from_the_module_of_its_plugin():
    root = Path(sys.modules["splicezoo_plugins"].__file__).parents[1]
    for name in ("linear", "scanner"):
        assert code_digest(name) == source_digest(f"splicezoo_plugins.{name}", root, "splicezoo")
    assert code_digest("linear") != code_digest("scanner")
