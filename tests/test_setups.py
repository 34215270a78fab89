"""Caches, quotas and settings of the machine that it runs on."""

import json
import os
import resource
import subprocess
import sys
from pathlib import Path

import loky
import platformdirs
import pytest

import splicezoo as api
from splicezoo.api.settings import running
from splicezoo.cli import failures
from splicezoo.datasets import download
from splicezoo.zoo import cache

KERNEL = """
from splicezoo.compiled import compiled
@compiled
def triple(x):
    return 3 * x
print(triple(2), sum(triple.stats.cache_hits.values()))
"""


def python(*arguments, limit=None, **variables):
    return subprocess.run(
        [sys.executable, *arguments],
        preexec_fn=limit and (lambda: resource.setrlimit(limit[0], limit[1:] * 2)),
        env=os.environ | variables,
        capture_output=True,
        text=True,
        timeout=300,
    )


def flipped(content):
    middle = len(content) // 3
    return content[:middle] + bytes(byte ^ 1 for byte in content[middle : middle + 8]) + content[middle + 8 :]


def test_a_damaged_or_full_cache_of_compiled_code_costs_only_time(write, tmp_path):
    def result(limit=None):
        return python(script, limit=limit, NUMBA_CACHE_DIR=tmp_path).stdout.split()

    script = write("kernel.py", KERNEL)
    assert result((resource.RLIMIT_FSIZE, 2000)) == result() == ["6", "0"]
    for pattern, damage in (("*.nbi", lambda content: content[:20]), ("*.nbc", flipped)):
        [path] = tmp_path.rglob(pattern)
        path.write_bytes(damage(path.read_bytes()))
        assert result() == ["6", "0"]
    assert result() == ["6", "1"]


def test_our_cache_gives_nothing_but_what_was_stored():
    cache.store_cached("name", b"content" * 10)
    assert cache.read_cached("name") == b"content" * 10
    for damage in (flipped, lambda content: content[:-1], lambda content: b""):
        cache.store_cached("name", b"content" * 10)
        (path := cache.cache_folder() / "name").write_bytes(damage(path.read_bytes()))
        assert cache.read_cached("name") is None


@pytest.mark.parametrize("home", ["~/.cache", "/dev/null/cache"])
def test_a_cache_without_a_home_is_done_without(monkeypatch, tmp_path, home):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda name: Path(home))
    cache.store_cached("name", b"content")
    assert cache.read_cached("name") is None and download.fetch_hs3d(checksums={}).parent.is_dir()
    assert not os.listdir(tmp_path)


def test_the_default_threads_follow_a_containers_quota(monkeypatch):
    monkeypatch.setattr(loky, "cpu_count", lambda: 37)
    with running({}) as (hardware, _):
        assert hardware.threads == 37


def test_a_model_is_built_and_saved_whatever_keras_json_says(write, tmp_path):
    write("keras.json", json.dumps({"image_data_format": "channels_first", "floatx": "float16", "backend": "torch"}))
    script = """
import sys, splicezoo
from splicezoo.zoo.engine import Hardware, start_keras
from splicezoo.zoo.modelfile import write_model
start_keras(Hardware(1, "cpu"))
model = splicezoo.load_model("fly")
write_model(sys.argv[1], model.network(), model.card)
print(splicezoo.load_model(sys.argv[1]).network().count_params() == model.network().count_params())
"""
    result = python("-c", script, tmp_path / "m.h5", KERAS_HOME=tmp_path)
    assert result.stdout == "True\n", result.stderr


def test_hdf5_never_writes_to_the_disk_itself(keras, tmp_path, monkeypatch):
    """It would lock the file, which some NFS refuses, and it crashes when the disk is full."""
    import h5py

    from splicezoo.zoo.modelfile import write_model

    model, opened, real = api.load_model("fly"), [], h5py.File.__init__
    network = model.network()
    monkeypatch.setattr(
        h5py.File,
        "__init__",
        lambda file, name, *rest, **more: (opened.append(name), real(file, name, *rest, **more))[1],
    )
    write_model(tmp_path / "m.h5", network, model.card)
    assert opened and not any(isinstance(name, str | os.PathLike) for name in opened)
    assert api.load_model(tmp_path / "m.h5").card == model.card


def test_a_memory_cap_gets_one_line(write):
    genome = write("g.fa", ">a\nACGT\n")
    result = python("-m", "splicezoo", "predict", genome, limit=(resource.RLIMIT_AS, 300 << 20))
    assert result.returncode == 1 and result.stderr.count("\n") == 1, result.stderr
    assert "out of memory under this process's limit of 0.3 GB" in result.stderr


def test_a_crash_under_a_memory_cap_is_explained():
    script = "import os; from splicezoo.cli.failures import crash_explained\nwith crash_explained(): "
    for ending, lines in (("os._exit(127)", 1), ("pass", 0)):
        result = python("-c", script + ending, limit=(resource.RLIMIT_AS, 4 << 30))
        assert result.stderr.count("\n") == result.stderr.count("probably out of memory") == lines


def test_running_out_of_memory_is_told_from_a_bug():
    wrapped = api.SpliceZooError("the builder failed")
    wrapped.__cause__ = MemoryError()
    assert failures.explained(wrapped).startswith("out of memory") and failures.explained(KeyError()) is None
