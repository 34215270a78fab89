"""What every text input shares."""

import gzip
import io
import os
import tarfile
import zipfile

import pytest
from Bio import bgzf

import splicezoo as api
from splicezoo.files import lines_of
from splicezoo.io.fasta import read_fasta


def archive(kind):
    content = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(content, "w") as file:
            file.writestr("g.fa", ">a\nACGT\n")
    else:
        with tarfile.open(fileobj=content, mode="w:gz") as file:
            file.addfile(tarfile.TarInfo("g.fa"))
    return content.getvalue()


@pytest.fixture
def blocks(tmp_path):
    with bgzf.BgzfWriter(tmp_path / "blocks") as file:
        file.write(b">a\nACGT\n")
    return (tmp_path / "blocks").read_bytes()


def piped(content):
    reading, writing = os.pipe()
    with open(writing, "wb") as end:
        end.write(content)
    with open(reading, "rb"):
        return list(lines_of(f"/dev/fd/{reading}"))


def test_bgzf_needs_its_end_block_in_a_file_and_in_a_pipe(write, blocks):
    for read in (piped, lambda content: list(lines_of(write("file", content)))):
        assert read(blocks + blocks) == [">a\n", "ACGT\n"] * 2
        for cut in (blocks[:-28], blocks + blocks[:-28], blocks[:20]):
            with pytest.raises(api.SpliceZooError, match="cut off"):
                read(cut)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gzip.compress(b"BCF\2\2\x10\0\0\0##fileformat=VCF\n"), "this is BCF; convert it with bcftools view"),
        (gzip.compress(b"BAM\1\x10\0\0\0@HD\n"), "this is BAM"),
        (b"CRAM\3\0name", "this is CRAM"),
        (b"\x43\x27\x41\x1a\0\0\0\0", "this is 2bit"),
        (archive("zip"), "this is a zip archive"),
        (archive("tar"), "this is a tar archive"),
        (">a\n".encode("utf-16"), "save it as UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_binary_formats_are_named(write, content, message):
    with pytest.raises(api.SpliceZooError, match=message):
        list(lines_of(write("file", content)))


def test_the_content_decides_the_compression(write):
    assert list(lines_of(write("unpacked-by-a-browser.fa.gz", ">a\n"))) == [">a\n"]


@pytest.mark.parametrize("length", [4, 65_532, 65_533])
def test_files_with_byte_order_marks_may_be_joined(write, length):
    path = write("joined", f"\ufeff>a\n{'A' * length}\n\ufeff>b\nAC\n")
    assert [(name, len(bases)) for name, bases in read_fasta(path)] == [("a", length), ("b", 2)]
    assert list(lines_of(path))[2] == ">b\n"


def test_bytes_that_are_not_utf_8_pass_through(splicezoo, write, letters, tmp_path):
    header = b"#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tM\xfcller\tM\xf6ller\tM\xc3\xa4ller"
    record = b"a\t500\tid\xe9\t%s\t.\t.\t.\tDN=Sj\xf6gren" % letters[499].encode()
    files = write("g.fa", f">a\n{letters[:1000]}\n"), write("in.vcf", b"%s\n%s\tGT\t0/1\t0/0\t1/1\n" % (header, record))
    printed = splicezoo("variants", *files, "--threads", 1).stdout_bytes
    assert printed.splitlines()[-2:] == [header, record + b";SpliceZooSkipped=.|no_alt\tGT\t0/1\t0/0\t1/1"]
    splicezoo("variants", *files, "--threads", 1, "-o", tmp_path / "out.vcf.gz")
    assert gzip.decompress((tmp_path / "out.vcf.gz").read_bytes()) == printed
    assert api.score_variants(*files, threads=1)["ID"].tolist() == ["id\ufffd"]
    row = b"a\t100\t200\tj\xe9\t0\t+\n"
    assert splicezoo("junctions", files[0], write("j.bed", row), "--format", "input").stdout_bytes == row
