import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from splicezoo.errors import SpliceZooError
from splicezoo.genome.bases import decode, encode, reverse_complement, windows_at
from splicezoo.genome.candidates import ACCEPTOR, DONOR, find_candidates
from splicezoo.genome.orfs import find_orfs
from splicezoo.io.fasta import open_genome

CLEAN = ">01\nACGTNACG\nTT\n>NA\nGGTA\n"
dna = st.text("ACGTN", max_size=80)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\ufeff" + CLEAN,
        CLEAN.rstrip(),
        gzip.compress(CLEAN[:9].encode()) + gzip.compress(CLEAN[9:].encode()),
        "My assembly, version 2\n\n" + CLEAN,
        ">01 first contig\nacguRa \n\n;note\nCGtt\t\n\n> NA\tsecond\nGG TA\n\n",
    ],
)
def test_ordinary_files_read_as_the_clean_one(write, content):
    with open_genome(write("genome", content)) as genome:
        assert {name: decode(bases) for name, bases in genome.items()} == {"01": "ACGTNACGTT", "NA": "GGTA"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "it is empty"),
        (">a\n>b\n", "records are all empty"),
        ("<!DOCTYPE html>\n", "line 1: this looks like HTML"),
        ("@read\nACGT\n+\n>III\n", "line 1: this looks like FASTQ"),
        ("##gff-version 3\n", "arguments swapped"),
        (">a\nACGT\n>p\nMKVLE\n", "line 3: the record 'p' that starts here is not DNA or RNA: it has 'L' at base 4"),
        (">a\nAC\n>a again\nGT\n", "line 3: the name 'a' is also on line 1"),
        (">a\nAC>b\nGT\n", "has '>' at base 3"),
        ("ACGT\n>a\nACGT\n", "line 1: sequence comes before"),
        (">\nACGT\n", "the header has no name"),
        (gzip.compress(CLEAN.encode())[:-12], "cut off"),
        (gzip.compress(CLEAN.encode())[:10] + b"\xff" * 40, "damaged"),
        (b"\x28\xb5\x2f\xfd" + b"\xff" * 40, "damaged"),
    ],
    ids=lambda value: "bytes" if isinstance(value, bytes) else None,
)
def test_bad_files_name_the_cause(write, content, message):
    with pytest.raises(SpliceZooError, match=message):
        open_genome(write("genome", content))


def test_long_records_keep_their_bases_and_line_numbers(write):
    content = ">a\n" + "ACGT TG\t\n" * 40_000 + ">b\nAC\n"
    with open_genome(write("genome", content)) as genome:
        assert decode(genome["a"]) == "ACGTTG" * 40_000
    with pytest.raises(SpliceZooError, match="line 40004: the name 'b' is also on line 40002"):
        open_genome(write("genome", content + ">b\n"))


@given(dna)
def test_reverse_complement(letters):
    assert decode(reverse_complement(encode(letters))) == letters[::-1].translate(str.maketrans("ACGT", "TGCA"))


@given(dna)
def test_candidates_are_junctions_with_their_motif_inside_the_intron(letters):
    junctions = range(len(letters) + 1)
    assert find_candidates(encode(letters), DONOR).tolist() == [o for o in junctions if letters[o:][:2] in ("GT", "GC")]
    assert find_candidates(encode(letters), ACCEPTOR).tolist() == [o for o in junctions if letters[:o][-2:] == "AG"]


def test_windows_are_centred_on_the_junction():
    assert [decode(row) for row in windows_at(encode("CAGGTA"), [0, 3, 6], 4)] == ["NNCA", "AGGT", "TANN"]


def test_an_orf_runs_from_the_first_start_through_the_stop():
    bases = encode("CTAAATGATGCCCTGACATGCC")
    assert find_orfs(bases, 12).tolist() == [[4, 16]]
    assert find_orfs(bases, 15).tolist() == []
