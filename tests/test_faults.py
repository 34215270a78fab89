"""Limits, hostile files, and runs that end badly."""

import gzip
import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import h5py
import pandas as pd
import psutil
import pytest
from Bio import SeqIO
from Bio.Seq import Seq
from Bio.SeqFeature import SeqFeature, SimpleLocation
from Bio.SeqRecord import SeqRecord

import splicezoo as api
from splicezoo.datasets import example
from splicezoo.files import reading
from splicezoo.genome.bases import decode
from splicezoo.io import fasta
from splicezoo.io.annotated import read_annotated_genome

COMMAND = [sys.executable, "-m", "splicezoo"]
STORED = Path(__file__).with_name("format-1")


@pytest.fixture
def edited(tmp_path):
    def edited(change):
        with h5py.File(shutil.copy(STORED / "run" / "best.h5", tmp_path / "edited.h5"), "r+") as file:
            card = json.loads(file.attrs["splicezoo"])
            file.attrs["splicezoo"] = json.dumps(card | change(card))
        return tmp_path / "edited.h5"

    return edited


def test_a_model_of_format_1_gives_the_scores_that_it_gave(splicezoo, letters):
    scores = api.score(letters[:300], STORED / "run" / "best.h5")
    pd.testing.assert_frame_equal(scores, pd.read_csv(STORED / "scores.csv"), False, check_categorical=False, rtol=1e-3)
    assert "windows.csv" in splicezoo("info", STORED / "run" / "best.h5").stdout


def test_a_run_of_format_1_opens_whole(tmp_path):
    shutil.copytree(STORED / "run", tmp_path / "run")
    board = api.evaluate(
        "linear", STORED / "windows.csv", sweeps={"window": 20}, folds=2, epochs=2, out=tmp_path / "run"
    )
    stored = pd.read_csv(STORED / "run" / "leaderboard.csv")
    assert board[["accuracy", "seconds"]].to_numpy() == pytest.approx(stored[["accuracy", "seconds"]].to_numpy(), 1e-5)


@pytest.mark.parametrize("value", [None, [], [1], {"a": 1}, "x", 60.5, [[None, None]]])
def test_any_field_of_a_card_may_be_wrong(splicezoo, edited, value):
    card = json.loads(api.load_model(STORED / "run" / "best.h5").card.to_json())
    changes = [{name: value} for name in card]
    changes += [{outer: card[outer] | {name: value}} for outer in ("calibration", "training") for name in card[outer]]
    refused = 0
    for change in changes:
        try:
            splicezoo("info", api.load_model(edited(lambda _, change=change: change)).path)
        except api.SpliceZooError:
            refused += 1
    assert refused > len(changes) / 2


def test_a_calibration_that_is_no_number_is_refused(edited):
    with pytest.raises(api.SpliceZooError, match="no number"):
        api.load_model(edited(lambda card: {"calibration": card["calibration"] | {"intercepts": [None, "nan"]}}))


def test_huge_options_are_refused_before_they_take_memory(edited):
    options = {"depth": 64, "width": 256, "kernel": 63, "window": 2000, "pool": 1}
    command = [*COMMAND, "predict", example.GENOME, "--model", edited(lambda _: {"family": "cnn", "options": options})]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        peak = 0
        while process.poll() is None:
            peak = max(peak, psutil.Process(process.pid).memory_info().rss)
            time.sleep(0.05)
        assert "weights do not fit" in process.stderr.read() and peak < 1.2e9


def test_names_cannot_steer_the_terminal(splicezoo, edited, write):
    assert "\\x1b[2J[red]" in splicezoo("info", edited(lambda _: {"package": "\x1b[2J[red]"})).stdout
    assert (
        "\x1b"
        not in splicezoo("predict", write("a.fa", ">\x1b[2J\nACGT\n"), "--regions", "\x1b[2J:9-10", status=1).stderr
    )


@pytest.mark.parametrize(
    "command", ["predict {0}", "compare {0} {2} --genome {1}", "junctions {1} {0}", "variants {1} {0}"]
)
def test_an_endless_binary_file_is_refused(splicezoo, command):
    assert (
        "binary" in splicezoo(*command.format("/dev/zero", example.GENOME, example.ANNOTATION).split(), status=1).stderr
    )


def test_lines_and_contigs_have_limits(splicezoo, write, monkeypatch):
    monkeypatch.setattr(reading, "MAX_LINE", 100_000)
    monkeypatch.setattr(fasta, "MAX_CONTIG", 200_000)
    genome = write("a.fa", ">a\nACGT\n")
    assert "line of more than" in splicezoo("variants", genome, write("a.vcf", "#" * 10**6), status=1).stderr
    assert "at most 200,000 nt" in splicezoo("predict", example.GENOME, status=1).stderr


def test_a_full_disk_leaves_the_old_output(write, tmp_path):
    output = write("out.gff3", "old")
    result = subprocess.run(
        [*COMMAND, "predict", example.GENOME, "-o", output],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stderr.count("\n")) == (1, 1) and f"{output}: File too large" in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_ctrl_c_ends_the_workers_too(tmp_path):
    command = [*COMMAND, "evaluate", "--family", "linear", "--threads", "1", "--out", tmp_path]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not (tmp_path / "folds" / "0-0.json").exists():
            assert process.poll() is None
            time.sleep(0.05)
        workers = psutil.Process(process.pid).children()
        os.killpg(process.pid, signal.SIGINT)
        assert "Traceback" not in process.stderr.read() and process.wait() == 130
    assert all(worker.status() == "zombie" for worker in psutil.wait_procs(workers, 5)[1])
    assert not list(tmp_path.rglob(".partial*"))


@pytest.mark.parametrize("kind", ["genbank", "embl"])
def test_a_flat_file_is_genome_and_annotation_in_one(fly, write, kind):
    [(name, bases)] = fly.contigs.items()
    record = SeqRecord(Seq(decode(bases)), "chr2R", annotations={"molecule_type": "DNA"})
    for transcript in fly.transcripts[name]:
        step = int(f"{transcript.strand}1")
        first, *rest = (SimpleLocation(*span, step) for span in transcript.cds[::step])
        record.features.append(SeqFeature(sum(rest, first), "CDS", qualifiers={"codon_start": [transcript.phase + 1]}))
    text = record.format(kind)
    read = read_annotated_genome(
        write("a.gz", gzip.compress(f"My genome\n\n{text}\n".replace("\n", "\r\n").encode())), None
    )
    assert decode(read.contigs["chr2R"]) == decode(bases)
    assert read.introns("chr2R") == fly.introns(name) and read.coding_exons("chr2R") == fly.coding_exons(name)
    with pytest.raises(api.SpliceZooError, match="cut off"):
        read_annotated_genome(write("cut", text[:-500]), None)


def test_an_original_genbank_file_agrees_with_biopython(shared):
    path = shared / "genomes" / "plasmodium_falciparum" / "chromosome1.gb.gz"
    with gzip.open(path, "rt") as handle:
        record = SeqIO.read(handle, "genbank")
    starts = {int(min(part.start for part in one.location.parts)) for one in record.features if one.type == "CDS"}
    assert {one.cds[0][0] for one in read_annotated_genome(path, None).transcripts[record.id] if one.cds} == starts
