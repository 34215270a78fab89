import gzip
import io
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logit

import splicezoo as api
from splicezoo.datasets import example
from splicezoo.genome.bases import decode, encode, reverse_complement
from splicezoo.genome.candidates import CLASS_NAMES
from splicezoo.genome.changes import normalised
from splicezoo.io.fasta import open_genome
from splicezoo.zoo.engine import Hardware

FORMAT_1 = Path(__file__).parent / "format-1"
HEADER = "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"
SCORES = ["DS_AG", "DS_AL", "DS_DG", "DS_DL"]


@pytest.fixture(scope="module")
def genome(fly):
    return {"a": decode(next(iter(fly.contigs.values())))[400_000:520_000]}


@pytest.fixture(scope="module")
def fasta(genome, tmp_path_factory):
    path = tmp_path_factory.mktemp("variants") / "genome.fa"
    path.write_text(f">a\n{genome['a']}\n")
    return path


@pytest.fixture(scope="module")
def sites(genome):
    """Each with the 0-based first base of its dinucleotide, and the exon base at its junction counted from 1."""
    table = api.score(genome, min_score=0.6)
    exon_first = (table["kind"] == "donor") == (table["strand"] == "+")
    return table.assign(start=table["offset"] - 2 * ~exon_first, exon_base=table["offset"] + ~exon_first)


@pytest.fixture
def effects(write, genome):
    def effects(changes, sequences=genome, **keywords):
        """From (0-based start, length of REF, ALT)."""
        rows = [
            f"a\t{at + 1}\t{n}\t{sequences['a'][at : at + size]}\t{alt}\t.\t.\t.\n"
            for n, (at, size, alt) in enumerate(changes)
        ]
        table = api.score_variants(sequences, write("in.vcf", HEADER + "".join(rows)), **keywords)
        return table.assign(**{f"at_{name[3:]}": table["POS"] + table[f"DP_{name[3:]}"] for name in SCORES})

    return effects


def on_own_strand(table, sites):
    return table[table["STRAND"].to_numpy() == sites["strand"].to_numpy().repeat(2)].reset_index(drop=True)


def pick(table, prefix, sites, change):
    return np.where(sites["kind"] == "donor", table[f"{prefix}_D{change}"], table[f"{prefix}_A{change}"])


def test_breaking_a_motif_is_a_loss_there_and_mending_it_a_gain(effects, genome, sites):
    assert sites.groupby(["strand", "kind"]).size().min() > 5
    letters = genome["a"]
    broken = {at: "C" if letters[at] in "AG" else "A" for at in sites["start"]}
    lost = on_own_strand(effects([(at, 1, broken[at]) for at in sites["start"]]), sites)
    assert (pick(lost, "DS", sites, "L") > 0.5).all() and (pick(lost, "at", sites, "L") == sites["exon_base"]).all()
    few = sites[sites["probability"] > 0.95][::4]
    mutant = {
        "a": "".join(
            broken[at] if at in set(few["start"]) else base
            for at, base in enumerate(letters[: few["start"].max() + 2000])
        )
    }
    gained = on_own_strand(effects([(at, 1, letters[at]) for at in few["start"]], mutant), few)
    assert (pick(gained, "DS", few, "G") > 0.5).mean() > 0.8 and (
        pick(gained, "at", few, "G") == few["exon_base"]
    ).mean() > 0.9


def test_deleting_a_site_is_a_loss_and_undoing_that_a_gain(effects, genome, sites):
    few, letters = sites[sites["probability"] > 0.97][::3], genome["a"]
    lost = on_own_strand(effects([(at - 7, 16, letters[at - 7]) for at in few["start"]]), few)
    assert (pick(lost, "DS", few, "L") > 0.5).mean() > 0.9 and (pick(lost, "at", few, "L") == few["exon_base"]).all()
    for row in few[:4].itertuples():
        at = row.start - 7
        mended = effects([(at, 1, letters[at : at + 16])], {"a": letters[: at + 1] + letters[at + 16 :]})
        assert mended[mended["STRAND"] == row.strand][f"DS_{row.kind[0].upper()}G"].item() > 0.5


def test_a_site_that_an_allele_shifts_is_kept_and_one_that_it_copies_is_gained(effects, genome, sites):
    few, letters = sites[(sites["probability"] > 0.97) & (sites["kind"] == "donor")], genome["a"]
    shifted = [(at - 20, 41, letters[at - 19 : at + 21] + "C") for at in few["offset"]]
    table = on_own_strand(effects(shifted), few)
    assert np.minimum(table["DS_DG"], table["DS_DL"]).max() < 0.3
    copied = on_own_strand(effects([(at - 30, 60, 2 * letters[at - 30 : at + 30]) for at in few["offset"]]), few)
    assert copied["DS_DG"].median() > 0.05 and copied["DS_DG"].max() > 0.5


def test_an_indel_that_only_moves_the_sites_scores_near_zero(effects, genome, sites):
    """Deep in introns or between genes. The wide distance takes in real sites on both sides."""
    letters, exons = genome["a"], np.concatenate([gene.exons for gene in api.find_genes(genome)])
    places = [
        at
        for at in range(1000, len(letters) - 1000, 97)
        if 120 < abs(sites["offset"] - at).min() < 300 and not ((exons[:, 0] - 50 < at) & (at < exons[:, 1] + 50)).any()
    ]
    changes = [(at, 1 + n % 5, letters[at]) if n % 5 else (at, 1, letters[at] + "CA") for n, at in enumerate(places)]
    greatest = effects(changes, distance=300)[SCORES].max(axis=1)
    assert len(places) > 20 and greatest.median() < 0.01 and greatest.quantile(0.9) < 0.07


def test_one_haplotype_scores_the_same_however_it_is_spelled(effects, genome, sites, model):
    letters = genome["a"]
    at = next(at for site in sites["offset"] if (at := letters.find("TTTT", site - 30, site + 30)) > 0)
    for spellings in (
        [(at - 1, 2, letters[at - 1]), (at + 2, 2, "T"), (at - 3, 12, letters[at - 3 : at] + letters[at + 1 : at + 9])],
        [(at, 1, "TT"), (at + 3, 1, "TT"), (at + 1, 2, "ttt")],
        [(at + 1, 2, "GA"), (at, 4, "TGAT")],
    ):
        table = effects(spellings, model=model).filter(regex="DS|at_|STRAND")
        assert table.notna().all(axis=None) and len(table.round(5).drop_duplicates()) == 2


@given(
    st.text("AC", min_size=12, max_size=12),
    st.integers(0, 8),
    st.integers(1, 4),
    st.text("AC", min_size=1, max_size=5),
    st.integers(0, 3),
)
def test_normalising_keeps_the_haplotype_and_forgets_the_spelling(letters, start, size, alt, padding):
    haplotype, left = letters[:start] + alt + letters[start + size :], max(start - padding, 0)
    with open_genome({"a": letters}) as genome:
        change = normalised(genome, "a", start, encode(letters[start : start + size]), encode(alt))
        padded = normalised(genome, "a", left, encode(letters[left:]), encode(haplotype[left:]))
    inserted = decode(np.frombuffer(change.inserted, np.uint8))
    assert letters[: change.start] + inserted + letters[change.end :] == haplotype
    assert change == padded or haplotype == letters


def test_records_pass_through_and_every_allele_is_accounted_for(splicezoo, write, fasta, genome, tmp_path):
    letters = genome["a"]
    other = {"A": "C"}.get(letters[999], "A")
    records = [
        f"chrA\t1000\tx\t{letters[999]}\t{other},*,<DEL>,N,{letters[999]}]a:5]\t1.50\tPASS\tAF=0.1000;UNDECLARED\tGT\t0/1",
        f"a\t1\t.\t{letters[0]}\t{letters[0]}GT\t.\t.\t.\tGT\t1/1",
        f"a\t{len(letters)}\t.\t{letters[-1]}\t{letters[-1]}A\t.\t.\t.\tGT\t1/1",
        f"a\t1000\t.\t{other}\tG\t.\t.\t.\tGT\t./.",
        f"a\t5\t.\t{letters[4:2000]}\t{letters[4]}\t.\t.\t.\tGT\t./.",
        "b\t5\t.\tA\tC\t.\t.\t.\tGT\t./.",
    ]
    clean = HEADER.replace("INFO", "INFO\tFORMAT\tsample 1") + "\n".join(records) + "\n"
    result = splicezoo("variants", fasta, write("in.vcf", clean))
    found = [line.split("\t") for line in result.stdout.splitlines() if line[0] != "#"]
    assert [row[:7] + row[8:] for row in found] == [(r := line.split("\t"))[:7] + r[8:] for line in records]
    assert found[0][7].startswith(f"AF=0.1000;UNDECLARED;SpliceZoo={other}|+|0.")
    assert [row[7].partition("Skipped=")[2].split("|")[-1] for row in found] == [
        "symbolic",
        "",
        "",
        "ref_mismatch",
        "too_long",
        "unknown_contig",
    ]
    assert "Scored 3 alleles of 6 records" in result.stderr and "Skipped 2 (symbolic)" in result.stderr
    assert result.stdout.count("sample 1") == 1 and "research" in result.stderr
    for variant in ("\ufeffMy variants\r\n" + clean.replace("\n", "\r\n\r\n"), result.stdout):
        assert splicezoo("variants", fasta, write("again.vcf", variant)).stdout == result.stdout
    splicezoo("variants", fasta, tmp_path / "in.vcf", "-o", tmp_path / "out.vcf.gz")
    packed = (tmp_path / "out.vcf.gz").read_bytes()
    assert gzip.decompress(packed).decode() == result.stdout and packed[12:14] == b"BC"


def test_an_annotation_gives_gene_strand_and_mask(effects, write, genome, sites):
    site = sites[(sites["kind"] == "donor") & (sites["strand"] == "-")].iloc[0]
    changes = [(site["start"], 1, "T"), (5, 1, {"A": "C"}.get(genome["a"][5], "A"))]
    acceptor = genome["a"].index("CT", site["offset"] - 400) - site["offset"]
    elsewhere = genome["a"].index("AC", site["offset"] + 5) + 2 - site["offset"]
    for shift, masked_loss in ((0, True), (elsewhere, False)):
        rows = [
            ("gene", -500, 90, "ID=g;Name=my%3Bgene"),
            ("mRNA", -500, 90, "ID=t;Parent=g"),
            ("exon", -500, acceptor, "Parent=t"),
            ("exon", 1 + shift, 90, "Parent=t"),
        ]
        gff = write(
            "a.gff3",
            "".join(
                f"a\tx\t{kind}\t{site['offset'] + a}\t{site['offset'] + b}\t.\t-\t.\t{names}\n"
                for kind, a, b, names in rows
            ),
        )
        table = effects(changes, annotation=gff, mask=True)
        assert table[["SYMBOL", "STRAND", "REASON"]].fillna("").to_numpy().tolist() == [
            ["my;gene", "-", ""],
            ["", "", "no_gene"],
        ]
        assert (table["DS_DL"][0] > 0.5) == masked_loss


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no VCF header or record"),
        (">a\nACGT\n", "arguments swapped"),
        (HEADER + "a\tten\t.\tA\tC\n", "line 3"),
        (HEADER + "b\t10\t.\tA\tC\n", "no sequence name in common"),
        (HEADER + "".join(f"a\t{at}\t.\tAC\tC\n" for at in range(1, 40)), "another assembly"),
    ],
)
def test_a_bad_vcf_writes_nothing(splicezoo, write, fasta, content, message):
    result = splicezoo("variants", fasta, write("in.vcf", content), status=1)
    assert message in result.stderr and not result.stdout


def test_explain_blames_the_motif_on_either_strand(splicezoo, fasta, sites, model, tmp_path):
    for site in sites.sort_values("probability").groupby(["strand", "kind"]).tail(1).itertuples():
        name = f"a:{site.offset}:{site.strand}:{site.kind}"
        result = splicezoo("explain", fasta, name, "--model", model, "--flank", 10, "--logo", tmp_path / "logo.png")
        table = pd.read_csv(io.StringIO(result.stdout), sep="\t")
        motif = table[table["distance"].isin([1, 2] if site.kind == "donor" else [-2, -1])]
        assert len(table) == 60 and "".join(motif["ref"][::3]) == {"donor": "GT", "acceptor": "AG"}[site.kind]
        assert (
            set(motif["pos"]) == {site.start + 1, site.start + 2} and motif["delta"].min() == table["delta"].min() < 0
        )
    assert (tmp_path / "logo.png").read_bytes().startswith(b"\x89PNG")


def test_explain_names_the_site_that_an_off_by_one_missed(splicezoo, fasta, sites):
    site = sites[(sites["kind"] == "donor") & (sites["strand"] == "+")].iloc[0]
    result = splicezoo("explain", fasta, f"a:{site['offset'] + 1}:+:donor", status=1)
    assert f"nearby is a:{site['offset']}:+:donor" in result.stderr


def test_a_small_region_is_plotted_beside_the_usual_output(splicezoo, fly, tmp_path):
    region = ("--regions", f"{next(iter(fly.contigs))}:400,001-430,000")
    plot = ("--plot", tmp_path / "plot.svg", "--annotation", example.ANNOTATION)
    assert (
        splicezoo("predict", example.GENOME, *region, *plot).stdout
        == splicezoo("predict", example.GENOME, *region).stdout
    )
    assert all(word in (tmp_path / "plot.svg").read_text() for word in ("donor", "intron", "Annotation"))
    assert "up to 250,000 nt" in splicezoo("predict", example.GENOME, *plot, status=1).stderr


def test_the_mask_spares_a_second_copy_of_an_annotated_site(effects, write, genome):
    table = api.predict(genome, min_score=0.9).query("kind == 'intron' and strand == '+'")
    rows = [
        f"a\tx\texon\t{first + 1}\t{last}\t.\t+\t.\tParent=t{start}\n"
        for start, end in zip(table["start"], table["end"], strict=True)
        for first, last in ((start - 40, start), (end, end + 40))
    ]
    doubled = [(at - 12, 24, 2 * genome["a"][at - 12 : at + 12]) for at in table["start"]]
    plain, masked = (effects(doubled, annotation=write("a.gff3", "".join(rows)), mask=mask) for mask in (False, True))
    assert plain["DS_DG"].max() > 0.3
    assert np.allclose(plain["DS_DG"][plain["DS_DG"] > 0.3], masked["DS_DG"][plain["DS_DG"] > 0.3])


def test_every_position_is_a_base_of_the_contig(effects, genome):
    short = {"a": genome["a"][:70]}
    table = effects([(at, size, "A" if short["a"][at] != "A" else "C") for at in (0, 3, 66) for size in (1, 4)], short)
    assert table.filter(like="at_").stack().between(1, 70).all() and len(table) == 12


def test_structural_variants_with_n_for_ref_do_not_condemn_the_assembly(write, genome):
    rows = [f"a\t{at}\t.\tN\t{alt}\t.\t.\t.\n" for at in range(100, 112) for alt in ("<DEL>", "ACGTT")]
    table = api.score_variants(genome, write("in.vcf", HEADER + "".join(rows)))
    assert table["REASON"].tolist() == ["symbolic", "ref_mismatch"] * 12


@pytest.fixture(scope="module")
def genes(genome):
    found = [gene for gene in api.find_genes(genome) if len(gene.exons) > 2 and not gene.partial]
    assert {gene.strand for gene in found} == {"+", "-"}
    return found


@pytest.fixture(scope="module")
def gff(genes, tmp_path_factory):
    path = tmp_path_factory.mktemp("variants") / "genes.gff3"
    path.write_text(
        "".join(
            f"a\tx\tCDS\t{start + 1}\t{end}\t.\t{gene.strand}\t0\tParent=t%7C{number}$\n"
            for number, gene in enumerate(genes)
            for start, end in gene.exons
        )
    )
    return path


def donors_of(genes):
    """Of each gene's second exon: the intron's first base counted from 0, and the step into the intron."""
    return [(gene.exons[1][1], 1) if gene.strand == "+" else (gene.exons[1][0] - 1, -1) for gene in genes]


def test_a_broken_donor_has_a_consequence_and_the_probability_of_predict(effects, genome, genes, gff):
    changes = [(at, 1, "C" if step > 0 else "G") for at, step in donors_of(genes)]
    table = effects(changes, annotation=gff)
    table = table[table["TRANSCRIPT"] == "t|" + table["ID"] + "$"]
    predicted = api.score(genome).query("kind == 'donor'").set_index(["offset", "strand"])["probability"]
    assert len(table) == len(genes) and table["CONSEQUENCE"].nunique() > 1
    for row, gene, (at, step) in zip(table.itertuples(), genes, donors_of(genes), strict=True):
        assert pytest.approx(predicted[at + (step < 0), gene.strand], abs=1e-5) == row.REF_DL and row.ALT_DL < 1e-9
        (start, end), following = gene.exons[1:3]
        assert {
            "exon_skipping": start - end,
            "retained_intron": max(following[0] - end, start - following[1]),
            "shifted_donor": step * row.DP_SITE + 1,
        }[row.CONSEQUENCE] == row.BASES
        assert row.EXON == 2 and row.FRAME in (["frameshift"] if row.BASES % 3 else ["in_frame", "stop_gained"])
    assert effects(changes)["CONSEQUENCE"].isna().all()


@pytest.mark.parametrize("motif", ["AT", "GA"])
def test_an_annotated_site_of_any_motif_can_be_lost(effects, genome, genes, gff, motif):
    for gene in {gene.strand: gene for gene in genes}.values():
        [(at, step)], letters = donors_of([gene]), list(genome["a"])
        bases = f"{motif}ATCC" if step > 0 else f"{motif}ATCC".translate(str.maketrans("ACGT", "TGCA"))
        letters[at : at + 6 * step : step] = bases
        changes = [(at + step * n, 1, {"A": "C"}.get(letters[at + step * n], "A")) for n in (0, 4, 25)]
        table = effects(changes, {"a": "".join(letters)}, annotation=gff).query("STRAND == @gene.strand")
        assert (table["DS_DL"] > 0.7).tolist() == [True, motif == "AT", False]
        assert table["at_DL"].iloc[0] == at + 1 - step and table["CONSEQUENCE"].iloc[0] != "no_change"


def test_a_weak_annotated_site_is_lost_by_its_motif_and_not_by_the_bases_around(effects, write, genome, sites):
    donors = api.score(genome, min_score=1e-4).query("kind == 'donor' and probability < 0.02 and 2000 < offset < 60000")
    letters, rows, hits, misses = genome["a"], [], [], []
    for offset, strand in donors[["offset", "strand"]].to_numpy():
        step, at = (1, offset) if strand == "+" else (-1, offset - 1)
        if (
            letters[at + step] in "TA"
            and abs(sites["offset"] - at).min() > 100
            and (not hits or at > hits[-1][0] + 900)
        ):
            end = letters.index("AG", offset + 200) + 2 if step > 0 else letters.rindex("CT", 0, offset - 200)
            exons = sorted([offset - 60 * step, offset, end, end + 60 * step])
            rows += [f"a\tx\texon\t{exons[n] + 1}\t{exons[n + 1]}\t.\t{strand}\t.\tParent=t{at}\n" for n in (0, 2)]
            hits.append((at, 1, "C" if step > 0 else "G"))
            misses += [(at + n, 1, {"A": "C"}.get(letters[at + n], "A")) for n in (-30, -20, 20, 30)]
    annotation = write("a.gff3", "".join(rows))
    broken, spared = (effects(changes, annotation=annotation) for changes in (hits, misses))
    assert set(broken["STRAND"]) == {"+", "-"} and broken["DS_DL"].min() > 0.8 and broken["REF_DL"].max() < 0.02
    assert (spared["DS_DL"] > 0.2).mean() < 0.05


def test_variants_come_by_name_or_in_a_table(splicezoo, write, genome):
    letters = genome["a"][:3000]
    fasta, ref = write("g.fa", f">HLA-A:1-2\n{letters}\n"), letters[1499]
    vcf = write("in.vcf", HEADER + f"HLA-A:1-2\t1500\t.\t{ref}\t{ref}A\nHLA-A:1-2\t9\t.\t{letters[8]}\tGG\n")
    names = [f"HLA-A:1-2-1500-{ref}-{ref}A", f"HLA-A:1-2:9:{letters[8]}:GG"]
    assert splicezoo("variants", fasta, *names).stdout == splicezoo("variants", fasta, vcf).stdout
    expected = api.score_variants(fasta, vcf)
    table = expected[::2].rename(columns=str.lower).astype({"pos": float})
    for variants in (names, iter(names), pd.Series(names), table):
        pd.testing.assert_frame_equal(api.score_variants(fasta, variants), expected)
    assert api.score_variants(fasta, names[0].replace("1500", "1,500"))["POS"].tolist() == [1500, 1500]
    assert api.score_variants(fasta, []).columns.tolist() == expected.columns.tolist()


@pytest.mark.parametrize(
    ("variants", "message"),
    [
        ("a-10-G", "is no variant"),
        ("NM_000527.4:c.313+1G>A", "is no variant"),
        (["one.vcf", "two.vcf"], "'one.vcf' is no variant"),
        (pd.Series([1]), "1 is no variant"),
        ("b-10-G-A", "no sequence name in common"),
        (pd.DataFrame({"chrom": ["a"], "pos": [1], "ref": ["A"]}), "no column ALT"),
        (pd.DataFrame({"chrom": "a", "pos": [1, None], "ref": "A", "alt": "C"}), "row 2"),
        (pd.DataFrame({"chrom": "a", "pos": 1, "ref": "A", "alt": ["C\tG"]}), "row 1"),
    ],
)
def test_a_bad_variant_is_named(genome, variants, message):
    with pytest.raises(api.SpliceZooError, match=message):
        api.score_variants(genome, variants)


def test_one_variant_is_told_and_plotted(splicezoo, fasta, genome, genes, gff, tmp_path):
    plot = tmp_path / "plot.svg"
    for at, step in {step: (at, step) for at, step in donors_of(genes)}.values():
        name = f"a-{at + 1}-{genome['a'][at]}-{'C' if step > 0 else 'G'}"
        result = splicezoo("variants", fasta, name, "-A", gff, "--plot", plot)
        [told] = [line for line in result.stderr.splitlines() if line.startswith(name) and " nt " in line]
        assert all(words in plot.read_text() for words in (told, "annotated intron", "Reference", "Variant"))
        entry = result.stdout.partition(";SpliceZooConsequence=")[2].split(",")[0].split("|")
        assert len(entry) == 10 and entry[3].startswith("t%7C")
    assert splicezoo("variants", fasta, name, "-A", gff).stdout == result.stdout
    splicezoo("variants", fasta, name, "--plot", plot)
    assert "minus strand" in plot.read_text() and "annotated intron" not in plot.read_text()
    for arguments, message in (([name, name], "one variant"), (["a-5-NN-A"], "REF is not what")):
        result = splicezoo("variants", fasta, *arguments, "--plot", tmp_path / "none.png", status=1)
        assert message in result.stderr and not result.stdout and not (tmp_path / "none.png").exists()


def test_explain_takes_the_position_that_variants_gives(genome, sites):
    """An acceptor before a C has a GC donor of the other strand at the next junction."""
    before_c = sites[[genome["a"][at - 2 : at + 1] == "AGC" for at in sites["offset"]]]
    for site in pd.concat([before_c[:1], sites.groupby(["strand", "kind"]).head(1)]).itertuples():
        found = api.explain(genome, f"a:{site.exon_base}", flank=1).attrs["site"]
        assert found == f"a:{site.offset}:{site.strand}:{site.kind}"
    assert len(before_c)


@pytest.mark.parametrize(("name", "slack"), [("general", 0.02), ("fly", 0.02), (FORMAT_1 / "scanner.h5", 0.06)])
def test_a_stop_codon_or_a_frameshift_is_no_splice_effect(effects, genome, genes, name, slack):
    """Each codon becomes a stop, loses a base, or becomes the tyrosine that differs from that stop in one base."""
    changes, strands = {"TAA": [], "TAC": [], "T": []}, []
    for gene in genes:
        for (start, end), phase in zip(gene.exons, gene.phases(), strict=True):
            for offset in range(phase + 21, end - start - 24, 30)[:4]:
                strands.append(gene.strand)
                for codon, some in changes.items():
                    at = start + offset if gene.strand == "+" else end - offset - 3
                    some.append((at, 3, codon if gene.strand == "+" else decode(reverse_complement(encode(codon)))))
    passed = {}
    for codon, some in changes.items():
        table = effects(some, model=name, distance=200)
        own = table[table["STRAND"] == np.array(strands)[table["ID"].astype(int)]]
        passed[codon] = (own[SCORES].max(axis=1) > 0.2).mean()
    assert len(strands) > 100 and max(passed["TAA"], passed["T"]) <= 2 * passed["TAC"] + slack


@pytest.mark.parametrize("strand", "+-")
@pytest.mark.parametrize(("codon", "frame"), [("TAA", "stop_gained"), ("TAC", "in_frame"), ("ATAACC", "in_frame")])
def test_a_retained_intron_in_frame_is_searched_for_a_stop(effects, write, strand, codon, frame):
    """The first exon has a stop of its own, as a selenoprotein's does. The variant also adds a codon."""
    exon, intron = "ATGTGA" + "GCA" * 30, "GTCCCC" + codon + "CTT" * 20 + "CAG"
    letters = "C" * 300 + exon + intron + "GCA" * 30 + "TAA" + "C" * 300
    ends, at, alt = [300, 300 + len(exon), 300 + len(exon + intron), len(letters) - 300], 300 + len(exon), "CCCCC"
    if strand == "-":
        letters, ends, alt = (
            decode(reverse_complement(encode(letters))),
            [len(letters) - end for end in ends[::-1]],
            "GGGGG",
        )
        at = len(letters) - at - 2
    gff = "".join(f"a\tx\tCDS\t{ends[n] + 1}\t{ends[n + 1]}\t.\t{strand}\t0\tParent=t\n" for n in (0, 2))
    [row] = effects([(at, 2, alt)], {"a": letters}, annotation=write("a.gff3", gff)).itertuples()
    assert ("retained_intron", len(intron) + 3, frame) == (row.CONSEQUENCE, row.BASES, row.FRAME)


def test_a_second_network_gives_half_of_the_log_odds_on_both_alleles(genome, sites):
    """With one second network in the place of another, the log odds move by half of what those two differ by."""
    seconds = [api.load_model(path) for path in (api.load_model("human").variant_network, FORMAT_1 / "run" / "best.h5")]
    for site in sites.query("probability > 0.95").groupby(["strand", "kind"]).head(1).itertuples():
        name, found, own = f"a:{site.offset}:{site.strand}:{site.kind}", [], []
        for second in seconds:
            model = replace(api.load_model(), variant_network=second.path)
            table = api.explain(genome, name, model, flank=9)
            window = encode(genome["a"][site.offset - 200 : site.offset + 200])
            windows = np.tile(window if site.strand == "+" else reverse_complement(window), (2, 1))
            windows[1, 191] = encode(table["alt"][0])[0]
            classes = second.runtime(Hardware(1)).scorer.score_windows(windows).astype(float)
            odds = logit(classes[:, CLASS_NAMES.index(site.kind)] / classes.sum(axis=1))
            own.append(second.card.calibration.odds[site.kind].log_odds(odds))
            found.append(logit([table.attrs["probability"], table["probability"][0]]))
        assert np.subtract(*found) == pytest.approx(np.subtract(*own) / 2, abs=0.01)


def test_known_human_variants(shared, write):
    folder = shared / "genomes" / "homo_sapiens"
    with gzip.open(folder / "annotation.gff3.gz", "rt") as lines:
        rows = [line for line in lines if "ENST00000558518" in line or "ENST00000326873" in line]
    names = ["chr19-11102787-G-A", "chr19-1219322-A-G"]
    table = api.score_variants(folder / "genome.fa.gz", names, "human", annotation=write("a.gff3", "".join(rows)))
    ldlr, stk11 = table.itertuples()
    assert (ldlr.CONSEQUENCE, ldlr.EXON, ldlr.BASES, ldlr.FRAME) == ("exon_skipping", 3, -123, "in_frame")
    assert stk11.DS_AL > 0.8 and stk11.DP_AL == 2 and stk11.CONSEQUENCE != "no_change"
