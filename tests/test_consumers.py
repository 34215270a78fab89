"""Our files in the tools that they are written for. Each of those takes an off-by-one in silence."""

import gzip
import io
import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from splicezoo.datasets import example
from splicezoo.genome.bases import decode, reverse_complement

FIRST, LAST = 700_000, 850_000


def run(*command, cwd=None):
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True, cwd=cwd).stdout


def needs(tool, word=""):
    found = shutil.which(tool) and (not word or word in run(tool, "-h"))
    return pytest.mark.skipif(not found, reason=f"needs {tool} {word}")


def columns(text, names):
    return pd.read_csv(io.StringIO(text), sep="\t", names=names.split())


def from_manual(start):
    """The words of the manual's one command that starts so."""
    page = (Path(__file__).parents[1] / "docs" / "annotate.md").read_text()
    [line] = [line for line in page.splitlines() if line.startswith(start + " ")]
    return line.split("#")[0].split()


@pytest.fixture(scope="module")
def genome(fly, tmp_path_factory):
    [(name, bases)] = fly.contigs.items()
    path = tmp_path_factory.mktemp("consumers") / "genome.fa"
    path.write_text(f">{name}\n{decode(bases[:LAST])}\n")
    return path


@pytest.fixture(scope="module")
def bed(splicezoo, genome):
    return columns(splicezoo("predict", genome, "--format", "bed").stdout, "seqid start end kind score strand")


def test_hints_and_star_rows_mark_the_first_and_last_intron_base(splicezoo, genome, bed):
    hints = columns(
        splicezoo("predict", genome, "--format", "hints").stdout, "seqid source type first last score strand phase src"
    )
    found = set(hints[["type", "first", "last", "strand"]].itertuples(index=False, name=None))
    introns = [(row.start + 1, row.end, row.strand) for row in bed.itertuples() if row.kind == "intron"]
    for first, last, strand in introns:
        donor, acceptor = (first, last) if strand == "+" else (last, first)
        assert {
            ("intron", first, last, strand),
            ("dss", donor, donor, strand),
            ("ass", acceptor, acceptor, strand),
        } <= found
    star = columns(splicezoo("predict", genome, "--format", "star").stdout, "seqid first last strand")
    assert list(star.iloc[:, 1:].itertuples(index=False, name=None)) == introns


def test_spsc_scores_are_log_ratios_to_the_rate_of_sites(splicezoo, genome):
    sites = pd.read_csv(
        io.StringIO(splicezoo("predict", genome, "--format", "sites", "--min-score", 0).stdout), sep="\t"
    )
    expected = 2 * np.log2(sites["probability"] / sites["probability"].mean())
    sites = sites.assign(kind=sites["kind"].str[0].str.upper(), expected=expected.clip(upper=13))
    both = sites.merge(
        columns(splicezoo("predict", genome, "--format", "spsc").stdout, "seqid offset strand kind score"), how="outer"
    )
    listed = both["score"].notna()
    assert (abs(both["score"] - both["expected"])[listed] < 0.55).all() and both["expected"][~listed].max() < -5.45


def test_browser_tracks_hold_the_sites_of_their_kind_and_strand(splicezoo, genome, bed, tmp_path):
    pyBigWig = pytest.importorskip("pyBigWig")
    splicezoo("predict", genome, "-o", tmp_path / "sites.bw")
    tracks = re.findall(
        r"track .* name=(\w+) .*\n([^=]*\n)(?=track|$)", splicezoo("predict", genome, "--format", "bedgraph").stdout
    )
    assert len(tracks) == 4
    for name, text in tracks:
        kind, strand = name.split("_")
        expected = bed[(bed["kind"] == kind) & (bed["strand"] == {"plus": "+", "minus": "-"}[strand])]
        expected = expected[["start", "end", "score"]].to_numpy() / [1, 1, 1000]
        with pyBigWig.open(str(tmp_path / f"sites.{name}.bw")) as file:
            np.testing.assert_allclose(file.intervals(bed["seqid"][0]), expected, 0, 1e-3)
        np.testing.assert_allclose(columns(text, "seqid start end value").iloc[:, 1:], expected, 0, 1e-3)


def test_a_side_file_never_replaces_an_input(splicezoo, write, tmp_path):
    result = splicezoo(
        "predict", write("hints.cfg", ">a\nACGT\n"), "--format", "hints", "-o", tmp_path / "hints", status=1
    )
    assert "is also an input" in result.stderr


@needs("augustus")
def test_the_manuals_augustus_command_runs_on_a_soft_masked_genome(splicezoo, write, letters, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("genome.fa", f">a\n{letters[:1000].lower()}{letters[1000:20_000]}\n")
    splicezoo(*from_manual("splicezoo predict genome.fa --format hints")[1:])
    output = run(*from_manual("augustus"))
    assert re.search(r"CDS introns: [1-9]", output) and "SZ:" in output


@needs("STAR")
def test_the_manuals_star_command_runs(splicezoo, write, letters, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("genome.fa", f">a\n{letters}\n")
    splicezoo(*from_manual("splicezoo predict genome.fa --format star")[1:])
    run(*from_manual("STAR"))
    assert int(Path("index/sjdbInfo.txt").read_text().split()[0]) == Path("sj.tab").read_text().count("\n") > 0


@needs("augustus")
def test_augustus_finds_more_introns_with_our_hints(splicezoo, genome, write, tmp_path):
    splicezoo("predict", genome, "--format", "hints", "-o", tmp_path / "hints.gff")
    hints = (f"--hintsfile={tmp_path}/hints.gff", f"--extrinsicCfgFile={tmp_path}/hints.gff.cfg")
    region = write("region.bed", f"{genome.read_text().split()[0][1:]} {FIRST} {LAST}")
    scores = []
    for options in ((), hints):
        output = run(
            "augustus",
            "--species=fly",
            "--UTR=off",
            "--sample=0",
            f"--predictionStart={FIRST}",
            f"--predictionEnd={LAST}",
            *options,
            genome,
        )
        result = splicezoo(
            "compare",
            write("genes.gtf", output),
            example.ANNOTATION,
            "--genome",
            example.GENOME,
            "--regions",
            region,
            "--json",
        )
        scores.append(json.loads(result.stdout)["introns"]["f1"])
    assert scores[1] > scores[0]
    supported = re.findall(r"\t([+-])\t[^#]*#[^\t]*CDS introns: ([1-9])", output)
    assert {strand for strand, _ in supported} == {"+", "-"}


@needs("STAR")
def test_star_sees_canonical_junctions(splicezoo, genome, bed, tmp_path):
    splicezoo("predict", genome, "--format", "star", "-o", tmp_path / "sj.tab")
    options = ("--genomeSAindexNbases", 7, "--sjdbFileChrStartEnd", "sj.tab", "--sjdbOverhang", 50)
    run(
        "STAR",
        "--runMode",
        "genomeGenerate",
        "--genomeDir",
        "index",
        "--genomeFastaFiles",
        genome,
        *options,
        cwd=tmp_path,
    )
    junctions = np.loadtxt(tmp_path / "index" / "sjdbInfo.txt", int, skiprows=1)
    motifs, strands = junctions[:, 2], junctions[:, 5]
    # Motifs 1 and 3 are GT-AG and GC-AG on the plus strand, and 2 and 4 on the minus strand.
    assert len(junctions) == (bed["kind"] == "intron").sum() and set(strands) == {1, 2}
    assert np.isin(motifs, [1, 2, 3, 4]).all() and (motifs % 2 == strands % 2).all()


@needs("minimap2", "splice:sr")
def test_minimap2_places_more_junctions_with_our_scores(splicezoo, fly, write, tmp_path):
    [(name, bases)], rng = fly.contigs.items(), np.random.default_rng(0)
    reads = []
    for number, transcript in enumerate(fly.transcripts[name] * 3):
        read = np.concatenate([bases[start:end] for start, end in transcript.exons])
        read = read.repeat(rng.choice(3, len(read), p=[0.05, 0.92, 0.03]))
        read = np.where(rng.random(len(read)) < 0.08, rng.integers(4, size=len(read)), read).astype(np.uint8)
        reads.append(f">{number}\n{decode(read if transcript.strand == '+' else reverse_complement(read))}\n")
    files = write("genome.fa", gzip.decompress(example.GENOME.read_bytes())), write("reads.fa", "".join(reads))
    splicezoo("predict", files[0], "-o", tmp_path / "scores.spsc")
    true = {(start, end): strand for start, end, strand in fly.introns(name)}

    def placed(*options):
        right = []
        for line in run(
            "minimap2", "-cx", "splice", "-k", 13, "--secondary=no", "-t", 1, *options, *files
        ).splitlines():
            at = int(line.split("\t")[7])
            for length, operation in re.findall(r"(\d+)([MDN])", line.split("cg:Z:")[1]):
                right += [true.get((at, at + int(length)))] * (operation == "N")
                at += int(length)
        return np.array([right.count("+"), right.count("-"), -right.count(None)])

    assert (placed("--spsc", tmp_path / "scores.spsc") > placed()).all()
