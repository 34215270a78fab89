import json

import numpy as np
import pytest
import toy
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

from splicezoo.datasets import example
from splicezoo.io.predictions import read_predictions
from splicezoo.metrics import ranking

KEYS = ("predicted", "annotated", "matched", "precision", "recall", "f1")


@pytest.fixture
def compare(splicezoo):
    def compare(predictions, annotation=example.ANNOTATION, genome=example.GENOME, *more):
        return json.loads(splicezoo("compare", predictions, annotation, "--genome", genome, "--json", *more).stdout)

    return compare


@pytest.fixture(scope="module")
def true_sites(fly):
    rows = [("seqid", "offset", "strand", "kind", "probability")]
    for name in fly.contigs:
        for start, end, strand in sorted(fly.introns(name)):
            donor, acceptor = (start, end) if strand == "+" else (end, start)
            rows += [(name, donor, strand, "donor", 0.95), (name, acceptor, strand, "acceptor", 0.95)]
    return rows


def table(rows, separator="\t", end="\n"):
    return "".join(separator.join(map(str, row)) + end for row in rows)


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 6)), min_size=1).filter(lambda rows: any(t for t, _ in rows)))
def test_average_precision_is_scikit_learns_with_the_unscored_last(rows):
    true, scores = map(np.array, zip(*rows, strict=True))
    scored = scores > 0
    unscored = int((true & ~scored).sum()), int((~true & ~scored).sum())
    assert ranking(true[scored], scores[scored] / 6, *unscored)[0] == pytest.approx(
        average_precision_score(true, scores)
    )


def test_top_k_shares_ties():
    assert ranking(np.array([True, False, True, False]), np.array([0.9, 0.5, 0.5, 0.1]))[1] == 0.75


def test_the_truth_scores_one_however_it_is_saved(compare, write, true_sites):
    clean = compare(write("clean", table(true_sites)))
    assert (clean["sites"]["ap"], clean["sites"]["top_k"], clean["introns"]) == (1, 1, None)
    assert [(row["low"], row["share_annotated"]) for row in clean["calibration"]] == [(0.9, 1)]
    shouted = [[field.upper() for field in true_sites[0]], *([*r[:3], r[3].title(), r[4]] for r in true_sites[1:])]
    for content in (
        table(true_sites, ","),
        table(true_sites, " "),
        table(true_sites, " \t "),
        "My sites\r\n\r\n" + table(shouted, ";", "\r\n\r\n"),
    ):
        assert compare(write("messy", content)) == clean
    assert compare(example.ANNOTATION)["introns"]["f1"] == 1


@pytest.mark.parametrize("name", ["19", "01", "1.0", "NA"])
def test_sequence_names_stay_text(write, name):
    content = table([("seqid", "offset", "strand", "kind", "probability"), (name, 5, "+", "donor", 0.5)])
    assert read_predictions(write("sites", content), {}).table["seqid"].tolist() == [name]


def test_shifted_or_broken_predictions_are_refused(splicezoo, write, true_sites):
    header, first, *_ = true_sites
    for rows, message in (
        ([header, *((name, offset + 1, *rest) for name, offset, *rest in true_sites[1:])], "coordinates shifted"),
        ([header, first, (*first[:4], "high")], "line 3: the score is not a number"),
        ([header, first, (*first[:3], "branch", 1)], "line 3: the kind"),
        ([header, (first[0], 10**7, *first[2:])], "line 2: the genome has no"),
        ([], "no predictions found"),
    ):
        arguments = ("compare", write("bad", table(rows)), example.ANNOTATION, "--genome", example.GENOME)
        assert message in splicezoo(*arguments, status=1).stderr


def test_every_format_reads_back_alike(splicezoo, compare, tmp_path):
    reports = {}
    for name in ("gff3", "bed", "sites"):
        splicezoo("predict", example.GENOME, "--format", name, "-o", tmp_path / name)
        reports[name] = compare(tmp_path / name)
    assert reports["gff3"]["introns"] == reports["bed"]["introns"]
    assert reports["gff3"]["sites"] == reports["sites"]["sites"]
    assert reports["bed"]["sites"]["ap"] == pytest.approx(reports["sites"]["sites"]["ap"], abs=0.005)


def test_the_augustus_cross_check(compare, shared):
    folder = shared / "genomes" / "cryptosporidium_parvum"
    truth = (folder / "annotation.gff3.gz", folder / "genome.fa.gz", "--regions", folder / "test.bed")
    sites = compare(shared / "peer_output" / "augustus_cparvum_sites.tsv", *truth)["sites"]
    introns = compare(shared / "peer_output" / "augustus_cparvum_introns.bed", *truth)["introns"]
    found = [sites["ap"], sites["top_k"], introns["precision"], introns["recall"]]
    assert found == pytest.approx([0.673, 0.708, 0.455, 0.836], abs=0.001)


def test_genes_are_counted_by_locus(compare, write):
    """The first locus has two isoforms and another gene in their intron. The last is called wrongly."""
    isoforms = toy.rows("CDS", toy.A, "Parent=a1") + toy.rows("CDS", toy.A[::2], "Parent=a2")
    truth = write("true", isoforms + toy.rows("CDS", [(63, 87)], "Parent=inner") + toy.rows("CDS", toy.B, "Parent=b"))
    called = write("called", toy.rows("CDS", toy.A, "Parent=x") + toy.rows("CDS", toy.B[1:], "Parent=y"))
    report = compare(called, truth, write("fa", toy.FASTA))
    genes, transcripts = ([report[level][key] for key in KEYS] for level in ("genes", "transcripts"))
    assert genes == pytest.approx([2, 3, 1, 1 / 2, 1 / 3, 0.4])
    assert transcripts == pytest.approx([2, 4, 1, 1 / 2, 1 / 4, 1 / 3])


def test_missing_sites_are_said_to_lower_ap(splicezoo, write):
    truth = (write("true", toy.rows("CDS", toy.A, "Parent=a")), "--genome", write("fa", toy.FASTA))
    sites = [
        f"c {at} {at + 2} {kind} 900 +\n"
        for at, kind in ((60, "donor"), (120, "donor"), (88, "acceptor"), (148, "acceptor"))
    ]
    assert not splicezoo("compare", write("all", "".join(sites)), *truth).stderr
    note = splicezoo("compare", write("some", "".join(sites[1:])), *truth).stderr
    assert "lacks 1 annotated sites" in note and "--min-score 0" in note


def test_the_source_and_the_genetic_code_can_be_chosen(compare, write):
    files = (
        write("called", toy.rows("CDS", [*toy.A[:2], (150, 177)], "Parent=x")),
        write("true", toy.rows("CDS", toy.A, "Parent=a") + toy.rows("CDS", toy.B, "Parent=b", source="guess")),
        write("fa", toy.FASTA),
    )
    assert compare(*files)["genes"]["recall"] == 0.5
    assert compare(*files, "--source", "x")["genes"]["recall"] == 1
    assert compare(*files, "--genetic-code", 6)["genes"]["recall"] == 0
