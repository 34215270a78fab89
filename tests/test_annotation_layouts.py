import os
import threading

import pytest
from toy import A_INTRONS, B_INTRONS, FASTA, LETTERS, A, B, Notes, over, rows

from splicezoo.errors import SpliceZooError
from splicezoo.genome.loci import Loci
from splicezoo.genome.names import organelles_among
from splicezoo.io.annotated import read_annotated_genome

BOTH = A_INTRONS | B_INTRONS
GTF = 'gene_id "g"; transcript_id "t";'
PLAIN = rows("exon", B, "Parent=plain")


@pytest.fixture
def read(write):
    def read(content, fasta=FASTA, **keywords):
        notes = Notes()
        genome = read_annotated_genome(write("fa", fasta), write("gff", content), notes, **keywords)
        return genome, notes.text

    return read


def introns(genome):
    return {(start, end) for start, end, _ in genome.introns("c")}


LAYOUTS = {
    "pseudogenic exons": (rows("pseudogenic_exon", A, "Parent=p"), A_INTRONS, 1, ""),
    "accessions for types": (rows("SO:0000147", A, "Parent=p"), A_INTRONS, 1, ""),
    **{
        kind: (rows(kind, A[:1], "Parent=t") + rows("CDS", A[1:], "Parent=t"), A_INTRONS, 1, "")
        for kind in ("UTR_5", "5'-UTR", "5UTR", "noncoding_exon")
    },
    "UTR introns": (
        rows("five_prime_UTR_intron", [(60, 90)], "Parent=t")
        + rows("CDS", [(95, 110)], "Parent=t")
        + rows("three_prime_UTR_intron", [(120, 150)], "Parent=t"),
        A_INTRONS,
        1,
        "",
    ),
    "a CDS without its exon": (rows("exon", A[::2], "Parent=t") + rows("CDS", A, "Parent=t"), A_INTRONS, 1, ""),
    "exons without the mRNA's strand": (over("mRNA", A, "ID=t") + rows("exon", A, "Parent=t", "."), A_INTRONS, 1, ""),
    **{
        f"an orphan with {tag}": (
            over("mRNA", A, f"ID=t;{tag}") + rows("exon", A[::2], "Parent=t") + rows("exon", A[1:2], f"ID=e;{tag}"),
            A_INTRONS,
            1,
            "rows without a Parent, given to the transcript or gene around them: 1",
        )
        for tag in ("locus_tag=L", "gene_id=g", "transcript_id=x", "note=none")
    },
    "only locus tags": (
        rows("exon", A, "ID=a{n};locus_tag=A") + rows("exon", B, "ID=b{n};locus_tag=B"),
        BOTH,
        2,
        "",
    ),
    "one name for two genes": (rows("CDS", A + B, "ID=c{n};gene=tnp"), BOTH, 2, "several genes"),
    "a stray exon": (PLAIN + rows("exon", A[:1], "ID=e"), B_INTRONS, 1, "exon rows left out for having no Parent: 1"),
    "an empty mRNA": (PLAIN + over("mRNA", A, "ID=t"), B_INTRONS, 1, "no exon or CDS rows: 1"),
    "JGI": (
        rows("exon", A, 'name "m"; transcriptId 7') + rows("CDS", A, 'name "m"; proteinId 8; exonNumber {n}'),
        A_INTRONS,
        1,
        "",
    ),
    "a repeated transcript row": (
        over("transcript", A, GTF) + over("transcript", B, GTF) + rows("exon", A + B, GTF),
        BOTH,
        2,
        "repeated at several loci",
    ),
    "a repeated ID": (
        over("mRNA", B, "ID=t") + over("mRNA", A, "ID=t") + rows("CDS", A + B, "ID=c;Parent=t"),
        BOTH,
        2,
        "repeated at several loci",
    ),
    "exon numbers that restart": (
        rows("exon", A, GTF + ' exon_number "{n}";') + rows("exon", B, GTF + ' exon_number "{n}";'),
        BOTH,
        2,
        "several genes",
    ),
    "two start codons": (
        rows("exon", A + B, GTF) + rows("start_codon", [(30, 33), (300, 303)], GTF),
        BOTH,
        2,
        "several genes",
    ),
    "an intron without a motif": (rows("exon", A + B, GTF), BOTH | {(180, 300)}, 1, ""),
    "two proteins": (rows("CDS", [A[0], B[0]], "ID=c{n};Parent=g;protein_id=P{n}"), set(), 2, ""),
    "two proteins in GTF": (rows("CDS", [A[0], B[0]], 'gene_id "g"; protein_id "P{n}";'), set(), 2, ""),
    "two proteins without ids": (
        over("gene", A + B, "ID=g") + rows("CDS", [A[2], B[0]], "ID=c{n};Parent=g"),
        set(),
        2,
        "several genes",
    ),
    "one protein with an ID a row": (over("gene", A, "ID=g") + rows("CDS", A, "ID=c{n};Parent=g"), A_INTRONS, 1, ""),
    "isoforms under one id": (rows("exon", [*A, (20, 60)], 'gene_id "g";'), A_INTRONS, 1, "overlapping exons"),
    "past the origin": (
        rows("region", [(0, 500)], "ID=c;Is_circular=true") + rows("CDS", [*B[:2], (420, 520)], "Parent=t"),
        B_INTRONS,
        2,
        "origin of a circle: 1",
    ),
    "either side of the origin": (
        rows("region", [(0, 500)], "ID=c;Is_circular=true") + rows("CDS", [(0, 20), *B[:2], (420, 500)], "Parent=t"),
        B_INTRONS,
        2,
        "several genes",
    ),
    "a tRNA gene": (
        PLAIN + over("tRNA_gene", A, "ID=r") + rows("noncoding_exon", A, "Parent=r"),
        B_INTRONS,
        2,
        "tRNA 2",
    ),
    "a mitochondrial code": (PLAIN + rows("CDS", A, GTF + ' transl_table "2";'), B_INTRONS, 2, "organelle 2"),
}


@pytest.mark.parametrize(("content", "expected", "transcripts", "note"), LAYOUTS.values(), ids=LAYOUTS)
def test_rows_are_grouped_in_any_order(read, content, expected, transcripts, note):
    for text in (content, "".join(reversed(content.splitlines(keepends=True)))):
        genome, notes = read(text)
        assert introns(genome) == expected and len(genome.transcripts["c"]) == transcripts
        assert note in notes if note else not notes


def test_a_far_copy_needs_no_other_sign(read):
    far = [(start + 300_000, end + 300_000) for start, end in A]
    genome, _ = read(rows("exon", A + far, GTF), f">c\n{LETTERS.ljust(300_000, 'C') * 2}\n")
    assert [transcript.exons for transcript in genome.transcripts["c"]] == [A, far]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (over("mRNA", A, "ID=t") + over("mRNA", A, "ID=u") + rows("exon", A, "ID=e{n}"), "line 3: .*could belong to"),
        (rows("exon", A, "ID=e{n}"), "line 1: this exon row has no Parent"),
        (rows("CDS", [(480, 520)], "Parent=t"), "line 1: a feature ends at 520"),
        (rows("exon", [(0, 10), (28, 29)], "Parent=t"), "1 read CC-CC; .*non-canonical"),
    ],
)
def test_what_cannot_be_grouped_is_refused(read, content, message):
    with pytest.raises(SpliceZooError, match=message):
        read(content)


@pytest.mark.parametrize(
    "above",
    [
        over("gene", A, "ID=g;gene_name=ABC") + over("mRNA", A, "ID=t;Parent=g"),
        over("gene", A, "ID=g;Name=ABC")
        + over("primary_transcript", A, "ID=p;Parent=g")
        + over("miRNA", A, "ID=t;Parent=p"),
        over("gene", A, "ID=g") + over("mRNA", A, "ID=t;Parent=g;gene_name=ABC"),
        over("mRNA", A, "ID=t;Name=ABC-201;geneID=ABC"),
        over("gene", A, "ID=t;Parent=operon;Name=ABC") + over("operon", A, "ID=operon"),
    ],
)
def test_a_gene_goes_by_its_symbol(read, above):
    assert [one.gene for one in read(above + rows("exon", A, "Parent=t"))[0].transcripts["c"]] == ["ABC"]


def test_sources_are_noted_and_can_be_chosen(read):
    content = over("mRNA", A, "ID=t") + rows("exon", A, "Parent=t") + rows("CDS", A[::2], "ID=old", source="history")
    genome, notes = read(content)
    assert introns(genome) == A_INTRONS | {(60, 150)} and "history 1; choose among them with --source" in notes
    genome, notes = read(content, source="x")
    assert introns(genome) == A_INTRONS and not notes
    assert read(content, source="x,history")[0].transcripts == read(content)[0].transcripts
    with pytest.raises(SpliceZooError, match="source 'X'; it has 'history', 'x'"):
        read(content, source=["X"])


def test_organelles_by_name():
    organelles = {"ChrC", "chrM", "Pt", "chloroplast", "mitochondrion", "dmel_mitochondrion_genome", "Pf3D7_API_v3"}
    assert organelles_among({*organelles, "Chr1", "c", "Mt4.0_chr1", "Api_1"}) == organelles
    assert not organelles_among([f"Chr{letter}" for letter in "ABCDEFGHIJKLM"])


def test_a_gene_without_a_strand_lies_on_both(read):
    genome, notes = read(rows("exon", A, GTF, "."))
    assert [(locus.name, locus.minus) for locus in Loci(genome.transcripts).at("c", 60, 61)] == [
        ("g", False),
        ("g", True),
    ]
    assert not introns(genome) and "without a strand" in notes


def test_the_genetic_code_sets_the_stop_codons(read):
    short = [*A[:2], (150, 177)]
    genome, _ = read(rows("CDS", short, "Parent=t"))
    assert genome.coding_exons("c") == {("+", tuple(A))} and genome.transcripts["c"][0].genetic_code is None
    ciliate = rows("CDS", short, "Parent=t;transl_table=6")
    genome, notes = read(ciliate)
    assert genome.coding_exons("c") == {("+", tuple(short))} and genome.transcripts["c"][0].genetic_code == 6
    assert "genetic code 6" in notes
    assert read(ciliate, genetic_code=1)[0].coding_exons("c") == {("+", tuple(A))}


def test_closed_frames_are_noticed(read):
    fasta = FASTA.replace("CAACAAGT", "TAACAAGT")
    assert (
        "only 0 of 1 CDS checked are open reading frames; most are with --genetic-code 6"
        in read(rows("CDS", A, GTF), fasta)[1]
    )
    assert not read(rows("CDS", A, GTF), fasta, genetic_code=6)[1]


def genbank(*features, shape="linear"):
    table = "".join(
        f"     {kind:<16}{place}\n" + "".join(f"{'':21}/{tag}\n" for tag in tags) for kind, place, *tags in features
    )
    letters = "".join(f"{at + 1:>9} {LETTERS[at : at + 60]}\n" for at in range(0, len(LETTERS), 60))
    return (
        f"LOCUS       c                        500 bp    DNA     {shape:<8} INV 01-JAN-2020\n"
        f"FEATURES             Location/Qualifiers\n{table}ORIGIN\n{letters}//\n"
    )


JOIN = "31..60,91..120,151..180"
EXONS = [("exon", f"{start + 1}..{end}") for start, end in A + B]


@pytest.mark.parametrize(
    ("content", "expected", "note"),
    [
        (genbank(("CDS", f"join(481..500,1..60,{JOIN[7:]})"), shape="circular"), A_INTRONS, "cross the origin"),
        (genbank(("CDS", "complement(join(481..500,1..20))"), shape="circular"), set(), "cross the origin"),
        (genbank(("CDS", "join(481..500,1..20)")), set(), "step backwards"),
        (genbank(("CDS", f"join({JOIN},X1.1:5..90,301..330)")), A_INTRONS, "another record"),
        (genbank(*EXONS), BOTH, "several genes"),
        (genbank((*EXONS[0], "number=1"), (*EXONS[2], "number=3")), set(), ""),
        (genbank(("mRNA", f"join({JOIN})"), EXONS[0], EXONS[2]), A_INTRONS, ""),
    ],
)
def test_genbank_locations(write, content, expected, note):
    notes = Notes()
    assert introns(read_annotated_genome(write("gb", content), None, notes)) == expected
    assert note in notes.text if note else not notes.text


def test_genbank_through_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    content = genbank(("CDS", f"join({JOIN})", "transl_table=6"))
    threading.Thread(target=pipe.write_text, args=[content], daemon=True).start()
    genome = read_annotated_genome(pipe, pipe)
    assert introns(genome) == A_INTRONS and genome.code.stops == ("TGA",)


def test_genbank_without_genes_is_named_as_such(write):
    with pytest.raises(SpliceZooError, match="no RNA, CDS or exon features"):
        read_annotated_genome(write("gb", genbank(("misc_feature", "1..9"))), None)
