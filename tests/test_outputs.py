"""What an output may replace, what its name promises, and what a full disk does to it."""

import bz2
import gzip
import lzma
import os
import resource
import shutil
import subprocess
import sys

import pytest

import splicezoo as api
from splicezoo.files import Output, claim, write_text
from splicezoo.io import bigwig
from splicezoo.io.extensions import format_for
from splicezoo.zoo.bundled import BUNDLED

GFF = "##gff-version 3\na\tRefSeq\texon\t1\t90\t.\t+\t.\tParent=t\n"
OURS = GFF.replace("RefSeq", "splicezoo")
BGZF_START = b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC"


@pytest.fixture
def inputs(tmp_path, letters, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "g.fa").write_text(f">a\n{letters[:20_000]}\n")
    (tmp_path / "in.vcf").write_text(f"a\t500\t7\t{letters[499]}\t.\n")
    introns = api.predict("g.fa", threads=1).query("kind == 'intron'")
    rows = [f"a\tother\tintron\t{one.start + 1}\t{one.end}\t.\t{one.strand}\t.\t.\n" for one in introns.itertuples()]
    (tmp_path / "in.gff").write_text("".join(rows))
    return {"site": f"a:{introns['start'].iloc[0]}"}


@pytest.mark.parametrize(
    "command",
    [
        *(f"predict g.fa --format {name} -o out" for name in ("gff3", "bed", "sites", "spsc", "star", "bedgraph")),
        "predict g.fa --format hints -o out",
        "genes g.fa -o out",
        "genes g.fa --format gtf -o out",
        "genes g.fa --proteins out",
        "junctions g.fa in.gff -o out",
        "junctions g.fa in.gff --format input -o out",
        "variants g.fa in.vcf -o out",
        "variants g.fa in.vcf --format tsv -o out",
        "explain g.fa {site} --flank 2 -o out",
    ],
)
def test_a_command_replaces_an_annotation_only_by_force_and_its_own_output_freely(splicezoo, inputs, write, command):
    arguments, output = [*command.format(**inputs).split(), "--threads", 1], write("out", GFF)
    output.chmod(0o640)
    assert "another program wrote; pass --force" in splicezoo(*arguments, status=1).stderr
    assert output.read_text() == GFF
    splicezoo(*arguments, "--force")
    first = output.read_text()
    splicezoo(*arguments)
    assert output.read_text() == first != GFF and output.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("content", "objection"),
    [
        (GFF, "annotation"),
        (gzip.compress(GFF.encode()), "annotation"),
        ("My genes\n" + GFF.replace("\t", " "), "annotation"),
        (OURS * 500 + GFF, "annotation"),
        ('a\tmy source\tCDS\t1\t90\t0.5\t-\t0\tgene_id "g";\n', "annotation"),
        ("a\t0\t90\tNM_1\t0\t+\t0\t90\t0\t1\t90,\t0,\n", "annotation"),
        ("a\t0\t90\n", "annotation"),
        ("LOCUS       a   90 bp    DNA\n", "annotation"),
        ((BUNDLED / "fly.h5").read_bytes()[:1000], "model"),
        (OURS, None),
        ("", None),
        ("some notes\n", None),
        ('<svg><path d="M 0 0\nL 10 20 \nz"/>', None),
        (b"\x89PNG\r\n\x1a\n\0\0", None),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_is_protected(write, content, objection):
    found = Output(write("file", content)).objection()
    assert objection in found if objection else found is None


@pytest.mark.parametrize(
    ("command", "protected"),
    [
        ("predict g.fa -o out", "out"),
        ("predict g.fa --format hints -o out", "out.cfg"),
        ("predict g.fa -o out.bw", "out.acceptor_minus.bw"),
        ("predict g.fa --plot out.png", "out.png"),
        ("explain g.fa a:5 --logo out.png", "out.png"),
    ],
)
def test_a_write_protected_file_stays(splicezoo, inputs, write, command, protected):
    if ".bw" in command:
        pytest.importorskip("pyBigWig")
    write(protected, "old").chmod(0o444)
    assert f"{protected}: is write-protected" in splicezoo(*command.split(), status=1).stderr


def test_a_file_that_appears_during_the_run_stays_and_so_does_the_result(tmp_path):
    claim([output := Output(tmp_path / "out.gff3")])
    with pytest.raises(api.SpliceZooError, match=r"changed during the run.*the result is in") as caught:  # noqa: SIM117
        with write_text(output) as out:
            out.write(OURS)
            (tmp_path / "out.gff3").write_text(GFF)
    assert (tmp_path / "out.gff3").read_text() == GFF
    assert (tmp_path / str(caught.value).split()[-1]).read_text() == OURS


@pytest.mark.parametrize("name", ["out.png", "out.svg", "out.pdf", "out.bw"])
def test_our_pictures_and_tracks_may_be_written_again(splicezoo, inputs, tmp_path, name):
    if name == "out.bw":
        pytest.importorskip("pyBigWig")
    splicezoo("predict", "g.fa", "--threads", 1, "-o" if name == "out.bw" else "--plot", name)
    assert {Output(path).objection() for path in tmp_path.glob("out.*")} == {None}


def test_a_link_is_written_through(write, tmp_path):
    (tmp_path / "link").symlink_to(target := write("target", OURS))
    with write_text(Output(tmp_path / "link")) as out:
        out.write("new")
    assert (tmp_path / "link").is_symlink() and target.read_text() == "new"


@pytest.mark.parametrize(
    "command",
    [
        "genes g.fa -o x.bed",
        "genes g.fa --proteins x.gff3",
        "predict g.fa -o x.GTF.gz",
        "predict g.fa -o x.gff3.zip",
        "predict g.fa -o x.bw.gz",
        "predict g.fa --format bed -o x.bb",
        "variants g.fa in.vcf -o x.bcf",
        "junctions g.fa in.gff -o x.bed",
        "explain g.fa a:5 -o x.csv",
        "train g.fa in.gff -o x.keras",
        "adapt g.fa -o x.h5.gz",
    ],
)
def test_a_name_that_promises_another_format_is_refused(splicezoo, command):
    assert ": this output cannot be written as" in (said := splicezoo(*command.split(), status=1).stderr) or (
        "cannot be compressed" in said
    )


@pytest.mark.parametrize(
    ("name", "chosen", "expected"),
    [
        ("x.txt", None, "gff3"),
        ("v1.2", None, "gff3"),
        ("-", None, "gff3"),
        ("x.BED.xz", None, "bed"),
        ("x.gff", "bed", "bed"),
    ],
)
def test_other_names_get_the_format_that_was_meant(name, chosen, expected):
    assert format_for(name, ["gff3", "bed"], chosen) == expected


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bgz", gzip), ("GZ", gzip), ("bz2", bz2), ("xz", lzma)])
def test_a_compressed_output_has_the_format_of_its_inner_name(splicezoo, inputs, tmp_path, suffix, module):
    splicezoo("predict", "g.fa", "--threads", 1, "-o", f"x.bed.{suffix}")
    content = (tmp_path / f"x.bed.{suffix}").read_bytes()
    assert module.decompress(content).decode() == splicezoo("predict", "g.fa", "--threads", 1, "--format", "bed").stdout
    assert content.startswith(BGZF_START) == (module is gzip)


def capped(size, *arguments, **keywords):
    """Run Python with a limit on the size of files, which stands in for a full disk."""
    return subprocess.run(
        [sys.executable, *arguments],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        stderr=subprocess.PIPE,
        text=True,
        timeout=300,
        **keywords,
    )


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("predict g.fa --min-score 0 -o out.bw", "out.donor_plus.bw"),
        ("predict g.fa --min-score 0 -o out.bed.gz", "out.bed.gz"),
        ("genes g.fa -o /dev/null --cds out.fna", "out.fna"),
        ("adapt g.fa --from fly -o out.h5", "out.h5"),
    ],
)
def test_a_full_disk_is_named_and_leaves_nothing(inputs, tmp_path, command, named):
    if ".bw" in command:
        pytest.importorskip("pyBigWig")
    result = capped(2000, "-m", "splicezoo", *command.split(), "--threads", "1")
    assert (result.returncode, result.stderr.splitlines()[-1]) == (1, f"Error: {named}: File too large")
    assert sorted(os.listdir(tmp_path)) == ["g.fa", "in.gff", "in.vcf"]


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_standard_output_gets_one_line(inputs):
    with open("/dev/full", "w") as full:
        result = capped(1 << 30, "-m", "splicezoo", "predict", "g.fa", "--threads", "1", stdout=full)
    assert (result.returncode, result.stderr) == (1, "Error: standard output: No space left on device\n")


def test_a_full_temporary_folder_is_named(tmp_path):
    script = "from splicezoo.files import Spool; Spool(10).add(bytes(5000))"
    assert (
        f"{tmp_path} (the temporary folder" in capped(2000, "-c", script, env=os.environ | {"TMPDIR": tmp_path}).stderr
    )


def test_a_bigwig_that_was_cut_off_unnoticed_is_not_installed(inputs, tmp_path, monkeypatch):
    library = pytest.importorskip("pyBigWig")
    real = library.open
    monkeypatch.setattr(library, "open", lambda path, mode: real(str(tmp_path / "elsewhere"), mode))
    with pytest.raises(OSError, match=r"could not be written whole.*out\.donor_plus\.bw"):
        api.stream_predictions("g.fa", threads=1).write("out.bw")
    assert not list(tmp_path.glob("*.bw"))


def test_bigwig_sorts_its_contigs_and_an_empty_track_opens(tmp_path, letters):
    library = pytest.importorskip("pyBigWig")
    genome = {"c2": letters[:9000], "c10": letters[9000:20_000], "c1": "", "B": "ACGT"}
    api.stream_predictions(genome, threads=1).write(tmp_path / "some.bw")
    api.stream_predictions(genome, min_score=1, threads=1).write(tmp_path / "none.bw")
    donors = api.predict(genome, threads=1).query("kind == 'donor'")
    for strand, word in (("+", "plus"), ("-", "minus")):
        with library.open(str(tmp_path / f"some.donor_{word}.bw")) as file:
            assert list(file.chroms()) == ["B", "c10", "c2"]
            found = [(name, start) for name in ("c2", "c10") for start, *_ in file.intervals(name) or ()]
        assert found == list(donors[donors["strand"] == strand][["seqid", "start"]].itertuples(False, None))
    with library.open(str(tmp_path / "none.donor_plus.bw")) as file:
        assert file.intervals("B") == ((0, 1, 0.0),)


def test_without_pybigwig_the_remedy_comes_before_the_scan(splicezoo, monkeypatch):
    monkeypatch.setattr(bigwig, "find_spec", lambda name: None)
    assert "`bigwig` extra" in splicezoo("predict", "missing.fa", "-o", "x.bw", status=1).stderr


@pytest.mark.skipif(not shutil.which("tabix"), reason="needs tabix")
@pytest.mark.parametrize(
    "command",
    [
        "predict x.gff3.gz gff",
        "predict x.bed.gz bed",
        "predict x.hints.gz gff",
        "genes x.gff3.gz gff",
        "genes x.gtf.gz gff",
    ],
)
def test_tabix_takes_our_files(splicezoo, write, letters, tmp_path, command):
    name, output, preset = command.split()
    splicezoo(name, write("g.fa", f">a\n{letters}\n"), "--threads", 1, "-o", tmp_path / output)
    subprocess.run(["tabix", "-p", preset, tmp_path / output], check=True)
    found = subprocess.run(["tabix", tmp_path / output, "a"], check=True, capture_output=True).stdout
    assert found.splitlines() == [
        row for row in gzip.decompress((tmp_path / output).read_bytes()).splitlines() if row[:1] != b"#"
    ]
