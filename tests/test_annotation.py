from itertools import pairwise

import gffutils
import pytest

from splicezoo.datasets import example
from splicezoo.errors import SpliceZooError
from splicezoo.io.annotated import read_annotated_genome
from splicezoo.io.annotation import read_annotation
from splicezoo.io.regions import read_regions

GENOME = ">1\n" + "C" * 20 + "GT" + "A" * 26 + "AG" + "C" * 30 + "\n"


def rows(kind, attributes, spans=((11, 20), (51, 60)), seqid="1", strand="+"):
    return "".join(f"{seqid}\tx\t{kind}\t{start}\t{end}\t.\t{strand}\t0\t{attributes}\n" for start, end in spans)


CLEAN = rows("exon", "Parent=t")


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeffMy genes\n\n" + CLEAN.replace("\n", "\r\n") + "\t\t\t\r\n",
        CLEAN.replace("\t", " "),
        CLEAN + "##FASTA\n" + GENOME,
        rows("Exon", "parent=t,u", ((51, 60), (11, 20))),
        rows("exon", "Parent=t", seqid="chr1"),
        rows("CDS", "ID=shared"),
        rows("five_prime_UTR", "Parent=t", ((11, 20), (51, 54))) + rows("CDS", "Parent=t", [(55, 60)]),
        rows("CDS", "Parent=t", [(11, 20)]) + rows("stop_codon", "Parent=t", [(51, 53)]),
        rows("exon", 'gene_id "a"; transcript_id "1";') + rows("exon", 'gene_id "b"; transcript_id "1";', [(78, 80)]),
        rows("CDS", 'gene_id "g;1"; transcript_id "";'),
        rows("exon", 'note "a; transcript_id b"; transcript_id "t";'),
        rows("exon", '"gene_id ""g""; transcript_id ""t"";"'),
        rows("CDS", "ID=a;Parent=t", [(11, 20)]) + rows("CDS", "ID=b;Parent=t", [(51, 60)]),
        rows("CDS", "ID=a;Parent=gene") + rows("CDS", "ID=b;Parent=gene", [(25, 30)]),
        rows("exon", "Parent=t", ((1, 8), (11, 20), (51, 60))),
        CLEAN + rows("tRNA", "ID=r", [(1, 80)]) + rows("exon", "Parent=r", ((1, 5), (70, 80))),
        CLEAN + rows("exon", "Parent=q", ((1, 5), (70, 80)), strand="?"),
        CLEAN + rows("exon", "Parent=s;exception=trans-splicing", ((1, 5), (70, 80))),
    ],
)
def test_dialects_give_the_same_intron(write, content):
    assert read_annotated_genome(write("fa", GENOME), write("gff", content)).introns("1") == {(20, 50, "+")}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no exon or CDS rows"),
        (GENOME, "arguments swapped"),
        ("1\tx\texon\t5\n" + CLEAN, "line 1: expected the 9 columns"),
        (rows("exon", "Parent=t", [("1,001", "1,020")]) + CLEAN, "line 1: expected the 9 columns"),
        (rows("exon", "Parent=t", [("NA", "NA")]) + CLEAN, "line 1: expected the 9 columns"),
        (CLEAN + "1\tx\texon\t5\n", "line 3: expected the 9 columns"),
        (rows("exon", "Parent=t", [(20, 11)]), "line 1: 20-11 is not a 1-based range"),
        (rows("exon", "."), "no Parent or transcript_id"),
        (rows("exon", "Parent=t", seqid="X"), "no sequence name in common.*'X'.*'1'"),
        (rows("exon", "Parent=t", ((11, 20), (51, 99))), "line 2: a feature ends at 99"),
        (rows("exon", "Parent=t", ((11, 21), (52, 60))), "only 0 of 1 introns read GT-AG"),
    ],
)
def test_bad_annotations_name_the_cause(write, content, message):
    with pytest.raises(SpliceZooError, match=message):
        read_annotated_genome(write("fa", GENOME), write("gff", content))


def test_the_example_agrees_with_gffutils():
    spans = {}
    for row in gffutils.DataIterator(str(example.ANNOTATION)):
        spans.setdefault((row.strand, row["transcript_id"][0]), []).append((row.start - 1, row.end))
    expected = {(a[1], b[0]) for some in spans.values() for a, b in pairwise(sorted(some))}
    assert {span for transcript in read_annotation(example.ANNOTATION) for span, _ in transcript.gaps()} == expected


@pytest.mark.parametrize(
    "content",
    [
        "1\t5\t20\n1\t40\t50\n",
        "track name=x\nchr1 40 50 a\r\n\r\nchr1 5 12\r\nchr1 10 20\r\n",
        "Regions\nchrom,start,end\n1,5,20\n,,\n1,40,99\n",
        '"1";5;20\n"1";40;50',
    ],
)
def test_regions_as_people_save_them(write, content):
    assert read_regions(write("bed", content), {"1": 50})["1"].tolist() == [[5, 20], [40, 50]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no BED rows"),
        ("1\t5\t1.000\n1\t1\t2\n", "line 1: expected a BED row"),
        ("1 5 10,00\n1\t1\t2\n", "line 1: expected a BED row"),
        ("1\tfive\t20\n1\t1\t2\n", "line 1: expected a BED row"),
        ("1,500,900,900,000\n", "line 1: cannot tell columns from thousands"),
        ("1 500 900 900 000\n", "line 1: cannot tell columns from thousands"),
        ("chr1:5-20\n1\t1\t2\n", "line 1: expected a BED row"),
        ("chr1\t-1\t20\n1\t1\t2\n", "line 1: expected a BED row"),
        ("1:5-20\n1\t1\t2\n", "line 1: expected a BED row"),
        ("1\t5\t20\n2\t5\t20\n", "line 2: the genome has no '2'"),
        ("1\t20\t5\n", "line 1: 20-5 covers none"),
    ],
)
def test_no_region_is_dropped_in_silence(write, content, message):
    with pytest.raises(SpliceZooError, match=message):
        read_regions(write("bed", content), {"1": 50})


@pytest.mark.parametrize(
    "row",
    ["1 500,900 900,000", "1\t500,900\t900,000", "1;500,900;900,000", '1,"500,900","900,000"', "1, 500900, 900000"],
)
def test_regions_with_thousands(write, row):
    assert read_regions(write("bed", row), {"1": 10**6})["1"].tolist() == [[500_900, 900_000]]
