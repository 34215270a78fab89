import gzip
import io
import json
from itertools import pairwise

import gffutils
import numpy as np
import pandas as pd
import pytest

from splicezoo.datasets import example
from splicezoo.io.fasta import open_genome
from splicezoo.scan.sweep import Sweep
from splicezoo.tasks.settings import Settings
from splicezoo.tasks.sites import Prediction
from splicezoo.zoo.engine import Hardware
from splicezoo.zoo.model import load_model


def mirror(letters):
    return letters[::-1].translate(str.maketrans("ACGT", "TGCA"))


def features(path, model, threads=1, **keywords):
    with open_genome(path) as genome:
        prediction = Prediction(Sweep(genome, load_model(model), Hardware(threads, "cpu"), **keywords), Settings(0.0))
        return pd.DataFrame(np.concatenate([batch.rows for batch in prediction]))


def assert_same(first, second):
    key = ["contig", "start", "length", "minus", "kind"]
    first, second = (table.sort_values(key, ignore_index=True) for table in (first, second))
    pd.testing.assert_frame_equal(first, second, check_exact=True)


def bed(result):
    return pd.read_csv(io.StringIO(result.stdout), sep="\t", names=["seqid", "start", "end", "kind", "score", "strand"])


def introns_of(result):
    return {(row.start, row.end, row.strand) for row in bed(result).itertuples() if row.kind == "intron"}


@pytest.fixture
def genome(write, letters):
    return write("genome.fa", f">a\n{letters}\n")


def test_the_thread_count_changes_nothing(genome, model):
    whole = features(genome, model)
    assert (whole["kind"] == 3).sum() > 10
    assert_same(whole, features(genome, model, threads=3))


def test_the_reverse_complement_gives_the_mirrored_result(genome, write, letters, model):
    mirrored = features(write("mirror.fa", f">a\n{mirror(letters)}\n"), model)
    mirrored["start"] = len(letters) - mirrored["start"] - mirrored["length"]
    mirrored["minus"] = ~mirrored["minus"]
    assert_same(features(genome, model), mirrored)


def test_a_contig_scores_the_same_whatever_its_neighbours(write, letters, model):
    cuts = [0, 0, 1, 3, 50, 146, 242, 900, 1560, 9000]
    records = [f">c{number}\n{letters[start:end]}\n" for number, (start, end) in enumerate(pairwise(cuts))]
    together = features(write("all.fa", "".join(records)), model)
    for number in (3, 4, 7, 8):
        alone = features(write("one.fa", records[number]), model).assign(contig=np.int32(number))
        assert_same(alone, together[together["contig"] == number])


def test_min_score_zero_lists_every_candidate(splicezoo, write, letters):
    letters = "GT" + letters[:3000] + "AG"
    result = splicezoo("predict", write("a.fa", f">a\n{letters}\n"), "--format", "sites", "--min-score", 0)
    table = pd.read_csv(io.StringIO(result.stdout), sep="\t")
    assert list(table) == ["seqid", "offset", "strand", "kind", "probability"]
    expected = []
    for strand, sequence in (("+", letters), ("-", mirror(letters))):
        for at in range(len(letters) + 1):
            offset = at if strand == "+" else len(letters) - at
            expected += [(offset, strand, "donor")] * (sequence[at : at + 2] in ("GT", "GC"))
            expected += [(offset, strand, "acceptor")] * (sequence[:at][-2:] == "AG")
    assert sorted(zip(table["offset"], table["strand"], table["kind"], strict=True)) == sorted(expected)


def test_gff3_rows_read_their_motifs_on_their_own_strand(splicezoo, genome, letters, tmp_path):
    splicezoo("predict", genome, "-o", tmp_path / "out.gff3")
    rows = list(gffutils.DataIterator(str(tmp_path / "out.gff3")))
    assert len({(row.featuretype, row.strand) for row in rows}) == 6
    assert [row.start for row in rows] == sorted(row.start for row in rows)
    for row in rows:
        read = letters[row.start - 1 : row.end]
        read = read if row.strand == "+" else mirror(read)
        motif = f"{read[:2]}-{read[-2:]}" if row.featuretype == "intron" else read
        allowed = {"intron": ("GT-AG", "GC-AG"), "five_prime_cis_splice_site": ("GT", "GC")}
        assert row["motif"] == [motif] and motif in allowed.get(row.featuretype, ("AG",))
        assert 0 < float(row.score) <= 1


def test_intron_len_only_hides_introns_and_says_how_many(splicezoo, genome):
    everything = introns_of(splicezoo("predict", genome, "--format", "bed"))
    lengths = sorted(end - start for start, end, _ in everything)
    low, high = lengths[3], lengths[-4]
    result = splicezoo("predict", genome, "--format", "bed", "--intron-len", f"{low}-{high}")
    kept = introns_of(result)
    assert kept == {intron for intron in everything if low <= intron[1] - intron[0] <= high}
    assert f"hid {len(everything) - len(kept)} introns" in result.stderr
    sites = bed(result).query("kind != 'intron'")
    assert sorted(sites["start"]) == sorted(at for start, end, _ in kept for at in (start, end - 2))


def test_min_score_only_hides_introns(splicezoo, genome):
    low, high = (introns_of(splicezoo("predict", genome, "--format", "bed", "--min-score", p)) for p in (0.01, 0.9))
    assert set() < high < low


def test_only_alternatives_overlap(splicezoo, genome):
    def overlaps(introns):
        return sum(a[2] == b[2] and a[1] >= b[0] for a, b in pairwise(sorted(introns, key=lambda i: (i[2], i))))

    arguments = ("predict", genome, "--format", "bed", "--min-score", 0.02)
    best, more = introns_of(splicezoo(*arguments)), introns_of(splicezoo(*arguments, "--alternatives"))
    assert best < more
    assert overlaps(best) == 0 < overlaps(more)


def test_regions_agree_with_the_whole_scan(fly):
    start, end = 400_001, 450_000
    whole = features(example.GENOME, "general", threads=2)
    part = features(example.GENOME, "general", regions={name: np.array([[start, end]]) for name in fly.contigs})
    inside = whole[(whole["start"] >= start) & (whole["start"] + whole["length"] <= end)]
    pd.testing.assert_frame_equal(part, inside.reset_index(drop=True), atol=1e-5)


def test_orf_candidates_are_a_subset(splicezoo, genome):
    arguments = ("predict", genome, "--format", "bed", "--min-score", 0)
    found = [bed(splicezoo(*arguments, *more)).query("kind == 'donor'") for more in (["--candidates", "orf"], [])]
    some, every = (set(zip(table["start"], table["strand"], strict=True)) for table in found)
    assert set() < some < every


def test_an_empty_result_says_why(splicezoo, genome, write):
    assert "none has such a length" in splicezoo("predict", genome, "--intron-len", "1-2").stderr
    assert "No intron reached --min-score 1" in splicezoo("predict", genome, "--min-score", 1).stderr
    assert "no donor and acceptor" in splicezoo("predict", write("n.fa", ">n\nNNNN\n")).stderr


def test_names_stay_text_and_gz_means_gzip(splicezoo, write, letters, tmp_path):
    splicezoo("predict", write("a.fa", f">#a;b=c%|é\n{letters}\n"), "-o", tmp_path / "out.gff3.gz")
    lines = gzip.decompress((tmp_path / "out.gff3.gz").read_bytes()).decode().splitlines()
    assert {line.split("\t")[0] for line in lines[1:]} == {"%23a%3Bb%3Dc%25|%C3%A9"}


def test_general_finds_the_introns_of_the_example(splicezoo, tmp_path):
    splicezoo("predict", example.GENOME, "-o", tmp_path / "out.gff3")
    result = splicezoo("compare", tmp_path / "out.gff3", example.ANNOTATION, "--genome", example.GENOME, "--json")
    assert json.loads(result.stdout)["introns"]["f1"] > 0.7
