"""Score the four variant sets with the bundled models, name the clinical set's outcomes, or time `variants` beside
the `spliceai` command.

That program needs an environment of its own. Its weights are for non-commercial use only.
"""

import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

import click
import numpy as np
import pandas as pd
from accuracy import annotation_in
from scipy.stats import spearmanr
from sklearn.metrics import average_precision_score

import splicezoo
from splicezoo.genome.annotated import AnnotatedGenome
from splicezoo.genome.bases import Float64s, decode
from splicezoo.io.annotated import read_annotated_genome
from splicezoo.io.fasta import read_fasta

SCORES = ["DS_AG", "DS_AL", "DS_DG", "DS_DL"]
MODELS = ("general", "human")
DISTANCES = {"clinical": 50, "deep_intronic": 500, "mfass": 50, "vexseq": 200}
OUTCOMES = {
    "normal": "no_change",
    "skip": "exon_skipping",
    "alternative donor": "shifted_donor",
    "alternative acceptor": "shifted_acceptor",
    "retention": "retained_intron",
}
"""The clinical set's words for ours. Its other variants had several outcomes, or an unknown one."""
KEYS = ["CHROM", "POS", "REF", "ALT", "STRAND"]
OUR_VARIANTS, THEIR_VARIANTS = 20_000, 40
FALSE_POSITIVE_RATES = (0.15, 0.05, 0.01)
INSIDE = 20


def write_vcf(variants: pd.DataFrame, path: Path) -> Path:
    contigs = "".join(f"##contig=<ID={name}>\n" for name in variants["CHROM"].unique())
    rows = "".join(f"{v.CHROM}\t{v.POS}\t.\t{v.REF}\t{v.ALT}\t.\t.\t.\n" for v in variants.itertuples())
    path.write_text(f"##fileformat=VCFv4.2\n{contigs}#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n{rows}")
    return path


def read_variants(folder: Path, split: str) -> pd.DataFrame:
    table = pd.read_csv(folder / "variants.tsv.gz", sep="\t", dtype={"contig": str})
    return table[table["split"] == split].rename(columns={"contig": "chrom"}).rename(columns=str.upper)


def scored(folder: Path, variants: pd.DataFrame, model: str, distance: int) -> Float64s:
    """The four scores of each, on its gene's strand."""
    found = splicezoo.score_variants(next(folder.glob("*.fa.gz")), variants, model, distance=distance)
    return np.asarray(variants[KEYS].merge(found.drop_duplicates(KEYS), how="left")[SCORES].fillna(0), np.float64)


def accuracy(folder: Path, model: str) -> float:
    """AP of the greatest of the four scores, or for Vex-seq the rank correlation of the gains less the losses."""
    scores = scored(folder, variants := read_variants(folder, "test"), model, DISTANCES[folder.name])
    if folder.name == "vexseq":
        return float(spearmanr(scores @ [1, -1, 1, -1], variants["EFFECT"]).statistic)
    return float(average_precision_score(variants["LABEL"], scores.max(axis=1)))


def thresholds(folder: Path) -> None:
    """Each is the score that a given share of the harmless variants among MFASS's training rows reach."""
    harmless = read_variants(folder / "mfass", "train").query("LABEL == 0")
    scores = scored(folder / "mfass", harmless, "human", DISTANCES["mfass"]).max(axis=1)
    cuts = np.quantile(scores, 1 - np.array(FALSE_POSITIVE_RATES)).round(2)
    click.echo(f"| recall / precision from | {' | '.join(map(str, cuts))} |\n" + "|---" * 4 + "|")
    for name in ("clinical", "deep_intronic", "mfass"):
        variants = read_variants(folder / name, "test")
        best, true = scored(folder / name, variants, "human", DISTANCES[name]).max(axis=1), variants["LABEL"] == 1
        cells = [f"{(best[true] >= cut).mean():.2f} / {true[best >= cut].mean():.2f}" for cut in cuts]
        click.echo(f"| {name} | {' | '.join(cells)} |")


def coding_changes(genome: AnnotatedGenome) -> pd.DataFrame:
    """For codons well inside an exon: a substitution that makes a stop, one that makes another residue, a deletion."""
    rng, rows = np.random.default_rng(0), []
    [(name, bases)] = genome.contigs.items()
    for exons in sorted(exons for strand, exons in genome.coding_exons(name) if strand == "+" and len(exons) > 1):
        places = np.concatenate([np.arange(start, end) for start, end in exons])
        at = int(places[3 * rng.integers(len(places) // 3)])
        if len(places) % 3 or not any(start + INSIDE <= at < end - INSIDE for start, end in exons):
            continue
        codon, alts = decode(bases[at : at + 3]), {}
        for place, base in rng.permutation(list(product(range(3), range(4)))):
            changed = bases[at : at + 3].copy()
            changed[place] = base
            if (residue := genome.code.translate(changed)) != genome.code.translate(bases[at : at + 3]):
                alts["nonsense" if residue == "*" else "missense"] = decode(changed)
        if len(alts) == 2:
            rows += [(name, at + 1, codon, alt, "+", kind) for kind, alt in (alts | {"frameshift": codon[:2]}).items()]
    return pd.DataFrame(rows, columns=[*KEYS, "KIND"])


def controls(folder: Path) -> None:
    variants = coding_changes(read_annotated_genome(folder / "genome.fa.gz", annotation_in(folder)))
    for model, distance in product(MODELS, (50, 500)):
        passed = pd.Series(scored(folder, variants, model, distance).max(axis=1) > 0.2).groupby(variants["KIND"])
        shares = ", ".join(f"{kind} {share:.1%}" for kind, share in passed.mean().items())
        click.echo(f"{model}, -D {distance}, {len(variants) // 3} codons: {shares}")


def with_genes(context: Path, genes: pd.DataFrame) -> tuple[dict[str, str], str, dict[str, int]]:
    """The contigs, padded with Ns to hold their genes whole; those genes as GFF3; and each contig's left padding.

    A contig's name gives its chromosome and its first base. Sites in unknown sequence get their GT or AG, or the
    annotation would be refused as another assembly's.
    """
    contigs, rows, paddings = {}, [], {}
    for name, bases in read_fasta(context):
        chrom, first = name.removeprefix("chr").split("_")
        start, end = int(first) - 1, int(first) - 1 + len(bases)
        own = genes[(genes["CHROM"] == chrom) & (genes["TX_START"] < end) & (genes["TX_END"] > start)]
        origin = min([start, *own["TX_START"]])
        letters = bytearray(
            ("N" * (start - origin) + decode(bases)).ljust(max([end, *own["TX_END"]]) - origin, "N"), "ascii"
        )
        for gene, strand, *ends in own[["#NAME", "STRAND", "EXON_START", "EXON_END"]].to_numpy():
            lefts, rights = ([int(at) - origin for at in text.rstrip(",").split(",")] for text in ends)
            rows += [
                f"{name}\t.\texon\t{left + 1}\t{right}\t.\t{strand}\t.\tParent={gene}\n"
                for left, right in zip(lefts, rights, strict=True)
            ]
            opening, closing = (b"GT", b"AG") if strand == "+" else (b"CT", b"AC")
            for at, motif in [*((at, opening) for at in rights[:-1]), *((at - 2, closing) for at in lefts[1:])]:
                letters[at : at + 2] = letters[at : at + 2].replace(b"NN", motif)
        contigs[name], paddings[name] = letters.decode(), start - origin
    return contigs, "".join(rows), paddings


def outcomes(folder: Path, transcripts: Path, model: str) -> None:
    """A variant that lies in none of the transcripts on its strand is unplaced, and counts as wrong."""
    variants = read_variants(folder, "test")
    contigs, gff, paddings = with_genes(folder / "context.fa.gz", read_genes(transcripts))
    variants["POS"] += variants["CHROM"].map(paddings)
    with tempfile.TemporaryDirectory() as scratch:
        (annotation := Path(scratch, "genes.gff3")).write_text(gff)
        found = splicezoo.score_variants(contigs, variants, model, annotation=annotation)
    named = variants[KEYS].merge(found.drop_duplicates(KEYS), how="left")["CONSEQUENCE"].fillna("unplaced").to_numpy()
    expected = variants["OUTCOME"].map(OUTCOMES)
    counts = pd.crosstab(variants["OUTCOME"].to_numpy(), named)
    click.echo(
        f"| observed, against `{model}` | {' | '.join(counts.columns)} |\n" + "|---" * (counts.shape[1] + 1) + "|"
    )
    for observed, row in counts.iterrows():
        click.echo(f"| {observed} | {' | '.join(map(str, row))} |")
    for title, chosen in (
        ("One outcome", expected.notna()),
        ("Not normal", expected.notna() & (expected != "no_change")),
    ):
        right = (expected == named)[chosen]
        click.echo(f"{title}: {right.sum():,} of {len(right):,} named correctly ({right.mean():.1%}).")


def read_genes(path: Path) -> pd.DataFrame:
    """The table that comes with `spliceai`, of one GENCODE transcript for each gene."""
    return pd.read_csv(path, sep="\t", dtype={"CHROM": str})


def speeds(data: Path, spliceai: Path) -> None:
    """Whole commands, on SNVs and a tenth of indels at random places in the genes of chromosome 19."""
    folder, rng = data / "genomes" / "homo_sapiens", np.random.default_rng(0)
    [(name, bases)] = read_fasta(folder / "genome.fa.gz")
    genes = read_genes(next(spliceai.parents[1].rglob("annotations/grch38.txt")))
    spans = genes[genes["CHROM"] == "19"].sample(OUR_VARIANTS, replace=True, random_state=0)
    places = rng.integers(spans["TX_START"].to_numpy(), spans["TX_END"].to_numpy())
    lengths = np.where(rng.random(len(places)) < 0.1, 3, 1)
    rows = [
        (name, at + 1, decode(bases[at : at + size]), decode((bases[at : at + 1] + (size == 1)) % 4))
        for at, size in zip(places, lengths, strict=True)
    ]
    variants = pd.DataFrame(rows, columns=["CHROM", "POS", "REF", "ALT"])
    with tempfile.TemporaryDirectory() as scratch:
        (fasta := Path(scratch, "genome.fa")).write_text(f">{name}\n{decode(bases)}\n")
        vcf, annotation = Path(scratch, "in.vcf"), next(folder.glob("annotation.*"))
        commands: dict[str, tuple[int, list[object]]] = {
            "spliceai": (THEIR_VARIANTS, [spliceai, "-I", vcf, "-R", fasta, "-A", "grch38"]),
            "splicezoo": (
                OUR_VARIANTS,
                [sys.executable, "-m", "splicezoo", "variants", fasta, vcf, "-A", annotation, "--model", "human"],
            ),
        }
        click.echo("| command | variants | seconds | a second, less start-up |\n|---|---|---|---|")
        for tool, (count, command) in commands.items():
            seconds = []
            for some in (1, 1 + count):
                write_vcf(variants[:some].sort_values("POS"), vcf)
                started = time.perf_counter()
                subprocess.run(list(map(str, command)), check=True, capture_output=True)
                seconds.append(time.perf_counter() - started)
            click.echo(f"| {tool} | {count:,} | {seconds[1]:.0f} | {count / (seconds[1] - seconds[0]):.1f} |")


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--spliceai", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="Time this program.")
@click.option(
    "--transcripts",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Name the clinical outcomes in these: annotations/grch38.txt of the spliceai package.",
)
@click.option("--thresholds", "cut_offs", is_flag=True, help="Choose cut-offs, and show what each gives.")
@click.option("--codons", is_flag=True, help="Compare nonsense, frameshift and missense changes to the same codons.")
def main(data: Path, spliceai: Path | None, transcripts: Path | None, cut_offs: bool, codons: bool) -> None:
    if cut_offs:
        return thresholds(data / "variants")
    if codons:
        return controls(data / "genomes" / "homo_sapiens")
    if spliceai:
        return speeds(data, spliceai)
    if transcripts:
        for model in MODELS:
            outcomes(data / "variants" / "clinical", transcripts, model)
        return None
    click.echo(f"| model | {' | '.join(DISTANCES)} |\n" + "|---" * 5 + "|")
    for model in MODELS:
        figures = (accuracy(data / "variants" / name, model) for name in DISTANCES)
        click.echo(f"| {model} | {' | '.join(f'{figure:.3f}' for figure in figures)} |")


if __name__ == "__main__":
    main()
