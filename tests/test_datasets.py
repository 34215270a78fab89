import zipfile

import numpy as np
import pytest

from splicezoo.datasets.blocks import split_off_validation
from splicezoo.datasets.from_files import window_dataset
from splicezoo.datasets.from_genome import genome_dataset, motif_dataset
from splicezoo.datasets.labels import LabelledGenome
from splicezoo.datasets.window_files import read_window_files
from splicezoo.errors import SpliceZooError
from splicezoo.genome.bases import decode
from splicezoo.genome.candidates import ACCEPTOR, DONOR, NONE
from splicezoo.genome.orfs import STOP_CODONS, codon_starts, find_orfs
from splicezoo.genome.regions import Region
from splicezoo.genome.tracks import FRAME_SHIFT


@pytest.fixture(scope="module")
def dataset(fly):
    return genome_dataset(fly, {}, 140, 10, 0)


def centres(windows, label):
    return [decode(row[68:72]) for row in windows.bases[windows.labels == label]]


def test_decoys_share_the_motifs_of_sites(dataset):
    assert {centre[2:] for centre in centres(dataset.windows, DONOR)} == {"GT", "GC"}
    assert {centre[:2] for centre in centres(dataset.windows, ACCEPTOR)} == {"AG"}
    decoys = centres(dataset.windows, NONE)
    assert {"AG" if centre[:2] == "AG" else centre[2:] for centre in decoys} == {"GT", "GC", "AG"}


def test_folds_are_contiguous_and_split_no_gene(fly, dataset):
    assert (np.diff(dataset.unit_folds) >= 0).all()
    cuts = np.array([block.end for block in dataset.blocks])
    for transcript in fly.transcripts[dataset.blocks[0].contig]:
        assert not ((transcript.exons[0][0] < cuts) & (cuts < transcript.exons[-1][1])).any()


def assert_no_leak(dataset):
    tested = 0
    for number in range(10):
        parts = [
            {row[40:100].tobytes() for row in dataset.windows_of(units, spares=True).bases}
            for units in dataset.fold(number)
        ]
        assert all(parts)
        assert sum(map(len, parts)) == len(set.union(*parts))
        tested += len(dataset.windows_of(dataset.fold(number).test))
    assert tested == dataset.scored.sum()


def test_training_stopping_and_test_windows_are_disjoint(dataset):
    assert_no_leak(dataset)


def test_excluded_regions_are_in_no_block(fly):
    excluded = {name: np.array([[300_000, 420_000]]) for name in fly.contigs}
    split = split_off_validation(fly, excluded)
    for blocks in (split.training + split.validation, genome_dataset(fly, excluded, 140, 5, 0).blocks):
        covered = np.zeros(1_000_000, int)
        for _, start, end in blocks:
            covered[start:end] += 1
        assert (covered == np.repeat([1, 0, 1], [300_000, 120_000, 580_000])).all()


@pytest.mark.parametrize("start", [0, 1, 2])
def test_labelled_frames_are_open_on_both_strands_wherever_a_stretch_is_cut(fly, start):
    for stretch in LabelledGenome(fly).stretches([Region(next(iter(fly.contigs)), start, 999_000 - start)]):
        stops = np.flatnonzero(codon_starts(stretch.bases, STOP_CODONS))
        frames = (stretch.labels()[stops] & stretch.labels()[stops + 2]) >> FRAME_SHIFT & 0b111
        assert (frames == 1 << stops % 3).sum() < 10 < 1000 < np.count_nonzero(frames)


def test_hs3d_zipped_unzipped_and_split(hs3d, tmp_path):
    for archive in hs3d.iterdir():
        zipfile.ZipFile(archive).extractall(tmp_path)
    zipped, unzipped = (read_window_files(folder).windows for folder in (hs3d, tmp_path))
    assert np.array_equal(zipped.bases, unzipped.bases)
    assert {centre[2:] for centre in centres(zipped, DONOR)} == {"GT"}
    (tmp_path / "IE_true.seq.001").unlink()
    (tmp_path / "IE_true.seq.002").unlink()
    with pytest.raises(SpliceZooError, match="no HS3D records of ie_true"):
        read_window_files(tmp_path)


def test_the_original_hs3d_files(shared):
    dataset = window_dataset(shared / "windows" / "hs3d", 10, 0)
    assert np.bincount(dataset.windows.labels[dataset.scored]).tolist() == [2838, 2796, 2880]
    assert_no_leak(dataset)
    loci = np.unique(np.column_stack([dataset.windows.sources, dataset.unit_folds[dataset.units]]), axis=0)
    assert len(loci) == len(set(loci[:, 0]))


def test_motif_labels_follow_a_two_letter_rule(fly):
    dataset = motif_dataset("fly", fly.contigs, {}, find_orfs, 60, 0)
    pairs = np.array([decode(row[30:32]) for row in dataset.windows.bases])
    assert np.array_equal(dataset.windows.labels, DONOR * (pairs == "GT") + ACCEPTOR * (pairs == "AG"))
    assert len(set(np.bincount(dataset.windows.labels))) == 1
    assert dataset.fold(0).test.mean() == pytest.approx(0.2, abs=0.001)
