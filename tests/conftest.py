import os
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from splicezoo.cli import main
from splicezoo.datasets import example
from splicezoo.datasets.from_genome import genome_dataset
from splicezoo.genome.bases import decode
from splicezoo.io.annotated import read_annotated_genome
from splicezoo.zoo.engine import Hardware, start_keras

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the shared data is absent")
    return folder


@pytest.fixture(scope="session")
def keras():
    start_keras(Hardware(device="cpu"))
    import keras

    return keras


@pytest.fixture(scope="session")
def fly():
    return read_annotated_genome(example.GENOME, example.ANNOTATION)


@pytest.fixture(scope="session")
def letters(fly):
    """A gene-rich stretch of the example, of a length that is no multiple of any grid."""
    return decode(next(iter(fly.contigs.values())))[150_000:210_013]


@pytest.fixture(scope="session")
def splicezoo():
    """Run a command in this process, and require the exit status."""

    def run(*arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture(scope="session")
def cnn_model(splicezoo, tmp_path_factory):
    path = tmp_path_factory.mktemp("cnn") / "cnn.h5"
    splicezoo("train", example.GENOME, example.ANNOTATION, "--family", "cnn", "--epochs", 15, "-o", path)
    return path


@pytest.fixture(params=["dense", "window"])
def model(request):
    return "general" if request.param == "dense" else request.getfixturevalue("cnn_model")


@pytest.fixture(scope="session")
def windows(fly):
    """The example's sites and as many decoys."""
    dataset = genome_dataset(fly, {}, 140, 2, 0)
    return dataset.windows[dataset.scored]


@pytest.fixture(scope="session")
def hs3d(windows, tmp_path_factory):
    """The example's windows in HS3D's layout: CRLF, a header, and parts split in the middle of a line."""
    folder = tmp_path_factory.mktemp("hs3d")
    for name, label, at, motif in (
        ("EI_true", 1, 70, "GT"),
        ("IE_true", 2, 68, "AG"),
        ("EI_false", 0, 70, "GT"),
        ("IE_false", 0, 68, "AG"),
    ):
        some = windows[windows.labels == label]
        records = zip(some.sources // 2, map(decode, some.bases), strict=True)
        lines = [f"L{locus}( 1,2,2): {row}" for locus, row in records if row[at : at + 2] == motif]
        text = "\r\n".join(["Date/Time : 27/11/2001", "", "Sites", "", *lines, ""])
        for part, content in enumerate((text[:5000], text[5000:]), 1):
            with zipfile.ZipFile(folder / f"{name}_{part}.zip", "w") as archive:
                archive.writestr(f"{name}.seq.00{part}", content)
    return folder
