import os
import shutil
import struct
import subprocess

import numpy as np
import pytest
from Bio import bgzf

import splicezoo as api
from splicezoo.errors import SpliceZooError
from splicezoo.io import fasta_index
from splicezoo.io.annotation_excerpt import read_transcripts_on
from splicezoo.io.fasta import SpooledGenome, open_genome
from splicezoo.io.fasta_index import IndexedGenome
from splicezoo.progress import Progress

RNG = np.random.default_rng(0)
RECORDS = {
    name: "".join(RNG.choice(list("ACGTacgtNRu"), size))
    for name, size in {"01": 150_001, "whole_lines": 600, "one": 1, "gi|1|x": 70_000}.items()
}


class Notes(Progress, list):
    note = list.append


def indexed(path, records=RECORDS, width=60, end="\n"):
    """Write the FASTA file and its indexes, as the manual of samtools faidx lays them out."""
    text, rows = "", []
    for name, letters in records.items():
        text += f">{name} a title{end}"
        rows.append(f"{name}\t{len(letters)}\t{len(text)}\t{width}\t{width + len(end)}\n")
        text += "".join(letters[at : at + width] + end for at in range(0, len(letters), width))
    with bgzf.BgzfWriter(path) if path.suffix == ".gz" else path.open("wb") as file:
        file.write(text.encode())
    if path.suffix == ".gz":
        with path.open("rb") as file:
            blocks = [struct.pack("<QQ", at, start) for at, _, start, size in bgzf.BgzfBlocks(file) if at and size]
        path.with_suffix(".gz.gzi").write_bytes(struct.pack("<Q", len(blocks)) + b"".join(blocks))
    path.with_name(path.name + ".fai").write_text("".join(rows))
    return path


def edit_unseen(path, change):
    """Its time stays, as after a copy that gave the index a later one."""
    times = path.stat()
    path.write_bytes(change(path.read_bytes()))
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))


def assert_same(genome, path):
    with SpooledGenome(path) as whole:
        assert list(genome.lengths.items()) == list(whole.lengths.items())
        for name, length in whole.lengths.items():
            edges = sorted({at for at in (0, 1, 59, 60, 61, 65_535, 65_536, 131_073, length) if at <= length})
            for start, end in ((start, end) for start in edges for end in edges if start <= end):
                assert np.array_equal(genome.read(name, start, end), whole.read(name, start, end))
        assert genome.has_upper_case == whole.has_upper_case


@pytest.mark.parametrize("name", ["g.fa", "g.fa.gz"])
@pytest.mark.parametrize(("width", "end"), [(60, "\n"), (64, "\r\n"), (70, " \n"), (10**6, "\n")])
def test_an_index_gives_the_same_bases_and_is_not_written(tmp_path, name, width, end):
    path, notes = indexed(tmp_path / name, RECORDS | {"empty": "", "last": "ACGT"}, width, end), Notes()
    before = {file: file.stat().st_mtime_ns for file in tmp_path.iterdir()}
    with open_genome(path, notes) as genome:
        assert_same(genome, path)
    assert isinstance(genome, IndexedGenome) and not notes
    assert {file: file.stat().st_mtime_ns for file in tmp_path.iterdir()} == before


@pytest.mark.skipif(not shutil.which("samtools"), reason="needs samtools")
@pytest.mark.parametrize("name", ["g.fa", "g.fa.gz"])
def test_the_index_of_samtools_is_used(tmp_path, name):
    path, notes = indexed(tmp_path / name), Notes()
    subprocess.run(["samtools", "faidx", path], check=True)
    with open_genome(path, notes) as genome:
        assert_same(genome, path)
    assert not notes


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace(b">01 a title", b">01 a longer title"),
        lambda text: text.replace(b">one", b">two"),
        lambda text: text + b">more\nACGT\n",
        lambda text: text[:-1] + b"A\n",
        lambda text: text[:-2] + b"\n",
        lambda text: text[:100] + text[101:],
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: text[:72] + text[73:74] + b"\n" + text[74:],
        lambda text: text[:73] + b";" + text[74:].replace(b"\n", b"\n" + b"A" * 60 + b"\n", 1),
    ],
)
def test_an_index_that_does_not_fit_is_passed_over(tmp_path, change):
    path, notes = indexed(tmp_path / "g.fa"), Notes()
    edit_unseen(path, change)
    with open_genome(path, notes) as genome:
        assert_same(genome, path)
    assert len(notes) == 1 and "g.fa.fai: not used" in notes[0]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda index: os.utime(f"{index}.fai", (0, 0)),
        lambda index: os.utime(f"{index}.gzi", (0, 0)),
        lambda index: os.remove(f"{index}.gzi"),
        lambda index: index.with_suffix(".gz.fai").write_text("<html>"),
        lambda index: index.with_suffix(".gz.fai").write_text(""),
        lambda index: index.with_suffix(".gz.gzi").write_bytes(struct.pack("<QQQ", 1, 777, 65_000)),
    ],
)
def test_an_old_or_damaged_index_is_passed_over(tmp_path, spoil):
    path, notes = indexed(tmp_path / "g.fa.gz"), Notes()
    spoil(path)
    with open_genome(path, notes) as genome:
        assert_same(genome, path)
    assert len(notes) == 1


def test_a_record_is_checked_before_its_first_base_is_given(tmp_path, monkeypatch):
    monkeypatch.setattr(fasta_index, "_RECORDS_CHECKED_AT_ONCE", 1)
    path = indexed(tmp_path / "g.fa", {f"c{number}": "ACGT"[number % 4] * 100 for number in range(9)})
    edit_unseen(path, lambda text: text.replace(b">c4", b">cX").replace(b">c5", b">c4").replace(b">cX", b">c5"))
    with open_genome(path) as genome, pytest.raises(SpliceZooError, match="c4 does not start where it says"):
        genome.fetch("c4", 0, 10)


def test_faults_of_the_file_get_their_own_message_and_only_where_it_is_read(tmp_path):
    with open_genome(indexed(tmp_path / "g.fa", {"a": "ACGT" * 20_000 + "E"})) as genome:
        assert genome.fetch("a", 2, 5).tolist() == [2, 3, 0]
        with pytest.raises(SpliceZooError, match="'E' at base 80001"):
            genome["a"]
    edit_unseen(path := indexed(tmp_path / "g.fa.gz"), lambda content: content[:-28])
    with pytest.raises(SpliceZooError, match="cut off"):
        open_genome(path)


@pytest.mark.parametrize("case", [str.lower, str.upper])
def test_commands_agree_with_and_without_an_index(splicezoo, tmp_path, letters, case):
    path = indexed(tmp_path / "g.fa.gz", {"a": letters[:15_000].lower(), "b": case(letters[15_000:30_000])})
    commands = [(name, path, "--threads", 1) for name in ("predict", "genes")]
    with_index = [splicezoo(*command).stdout for command in commands]
    os.remove(f"{path}.fai")
    assert [splicezoo(*command).stdout for command in commands] == with_index
    assert ("masked=1" in with_index[1]) == (case is str.upper)


def test_a_few_variants_need_only_their_contigs_genes(write, letters):
    genome = dict.fromkeys(["1", "a;b", "10", "3", "4"], letters[:3000])
    rows = {
        name: f"{name}\t.\texon\t1\t900\t.\t+\t.\tParent=t{n}\n" for n, name in enumerate(["chr1", "a%3Bb", "chr10"])
    }
    annotation = write("genes.gff3", rows["chr10"] * 3000 + "###\n" + "".join(rows.values()) + "##FASTA\n>1\nACGT\n")
    with open_genome(genome) as sequences:
        found = read_transcripts_on(["1", "a;b"], annotation, sequences, Notes())
    assert {name: len(some) for name, some in found.items() if some} == {"1": 1, "a;b": 1}
    for contig, column, expected in (("1", "SYMBOL", "t0"), ("3", "REASON", "no_gene")):
        vcf = write("in.vcf", f"{contig}\t500\t.\t{letters[499]}\tAC\n")
        assert api.score_variants(genome, vcf, annotation=annotation, threads=1)[column].tolist() == [expected]
