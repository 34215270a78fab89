import json
from dataclasses import replace

import numpy as np
import pytest

from splicezoo.datasets import example
from splicezoo.datasets.blocks import total_bases
from splicezoo.genome.intervals import as_intervals, contain, merge
from splicezoo.training.source import Source
from splicezoo.zoo.model import load_model


def sites_report(splicezoo, model, folder):
    splicezoo("predict", example.GENOME, "--model", model, "--format", "sites", "--min-score", 0, "-o", folder / "s")
    result = splicezoo("compare", folder / "s", example.ANNOTATION, "--genome", example.GENOME, "--json")
    return json.loads(result.stdout)["sites"]


def test_a_window_model_is_calibrated_to_the_genome(splicezoo, cnn_model, tmp_path):
    report = sites_report(splicezoo, cnn_model, tmp_path)
    for kind in ("donor", "acceptor"):
        assert 0.5 < report[kind]["summed_probability"] / report[kind]["annotated"] < 2
        assert report[kind]["ap"] > 5 * report[kind]["annotated"] / report[kind]["candidates"]


def test_tuning_starts_from_the_parent_and_learns_the_intron_lengths(splicezoo, fly, tmp_path):
    output = tmp_path / "tuned.h5"
    result = splicezoo("train", example.GENOME, example.ANNOTATION, "--from", "general", "--epochs", 1, "-o", output)
    assert "site_ap" in result.stdout
    card = load_model(output).card
    assert card.metrics["genome.fa.gz"]["site_ap"] > 0.7
    median = np.median([end - start for name in fly.contigs for start, end, _ in fly.introns(name)])
    assert card.calibration.intron_lengths.quantile(0.5) == pytest.approx(median, rel=0.3)
    assert "general.h5" in splicezoo("info", output).stdout


def test_tuning_validates_only_on_sequence_that_the_parent_never_trained_on(fly, cnn_model):
    parent, [name] = load_model(cnn_model), fly.contigs
    renamed = replace(fly, contigs={"x": fly.contigs[name]}, transcripts={"x": fly.transcripts[name]})
    split = Source.of(renamed, {"x": np.array([[0, 123_456]])}, parent).split
    unseen = as_intervals([block[1:] for block in parent.card.training["data"][0]["validation"]])
    assert contain(unseen, *as_intervals([block[1:] for block in split.validation]).T).all()
    assert merge(as_intervals([b[1:] for b in split.training + split.validation])).tolist() == [[123_456, 1_000_000]]
    assert total_bases(split.training + split.validation) == 1_000_000 - 123_456


def test_a_dense_family_trained_on_windows_scans_windows_of_their_motifs(splicezoo, hs3d, write, letters, tmp_path):
    splicezoo("evaluate", "--family", "scanner", "--dataset", hs3d, "--folds", 2, "--epochs", 2, "--out", tmp_path)
    card = load_model(tmp_path / "best.h5").card
    assert (card.motifs, card.trained_window) == (["GT", "AG"], 140)
    assert "prior" in splicezoo("info", tmp_path / "best.h5").stdout

    def scores(left):
        genome = write("a.fa", f">a\n{left}{letters[:2000]}\n")
        result = splicezoo("predict", genome, "--model", tmp_path / "best.h5", "--format", "sites", "--min-score", 0)
        return [line for line in result.stdout.splitlines()[1:] if int(line.split()[1]) >= len(left) + 70]

    assert scores("A" * 50) == scores("GT" * 25) != []
