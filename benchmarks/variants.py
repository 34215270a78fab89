"""Score the four variant sets with the bundled models, or time `variants` beside the `spliceai` command.

That program needs an environment of its own. Its weights are for non-commercial use only.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
import numpy as np
import pandas as pd
from scipy.stats import spearmanr
from sklearn.metrics import average_precision_score

import splicezoo
from splicezoo.genome.bases import decode
from splicezoo.io.fasta import read_fasta

SCORES = ["DS_AG", "DS_AL", "DS_DG", "DS_DL"]
DISTANCES = {"clinical": 50, "deep_intronic": 500, "mfass": 50, "vexseq": 200}
OUR_VARIANTS, THEIR_VARIANTS = 20_000, 40


def write_vcf(variants: pd.DataFrame, path: Path) -> Path:
    contigs = "".join(f"##contig=<ID={name}>\n" for name in variants["CHROM"].unique())
    rows = "".join(f"{v.CHROM}\t{v.POS}\t.\t{v.REF}\t{v.ALT}\t.\t.\t.\n" for v in variants.itertuples())
    path.write_text(f"##fileformat=VCFv4.2\n{contigs}#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n{rows}")
    return path


def accuracy(folder: Path, model: str, split: str) -> float:
    """AP of the greatest of the four scores, or for Vex-seq the rank correlation of the gains less the losses."""
    table = pd.read_csv(folder / "variants.tsv.gz", sep="\t", dtype={"contig": str})
    variants = table[table["split"] == split].rename(columns={"contig": "chrom"}).rename(columns=str.upper)
    with tempfile.TemporaryDirectory() as scratch:
        vcf = write_vcf(variants, Path(scratch, "in.vcf"))
        found = splicezoo.score_variants(folder / "context.fa.gz", vcf, model, distance=DISTANCES[folder.name])
    keys = ["CHROM", "POS", "REF", "ALT", "STRAND"]
    scores = variants[keys].merge(found.drop_duplicates(keys), how="left")[SCORES].fillna(0).to_numpy()
    if folder.name == "vexseq":
        return float(spearmanr(scores @ [1, -1, 1, -1], variants["EFFECT"]).statistic)
    return float(average_precision_score(variants["LABEL"], scores.max(axis=1)))


def speeds(data: Path, spliceai: Path) -> None:
    """Whole commands, on SNVs and a tenth of indels at random places in the genes of chromosome 19."""
    folder, rng = data / "genomes" / "homo_sapiens", np.random.default_rng(0)
    [(name, bases)] = read_fasta(folder / "genome.fa.gz")
    genes = pd.read_csv(next(spliceai.parents[1].rglob("annotations/grch38.txt")), sep="\t", dtype={"CHROM": str})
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
            "splicezoo": (OUR_VARIANTS, [sys.executable, "-m", "splicezoo", "variants", fasta, vcf, "-A", annotation]),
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
def main(data: Path, spliceai: Path | None) -> None:
    if spliceai:
        return speeds(data, spliceai)
    click.echo(f"| model | {' | '.join(DISTANCES)} |\n" + "|---" * 5 + "|")
    for model in ("general", "human"):
        figures = (accuracy(data / "variants" / name, model, "test") for name in DISTANCES)
        click.echo(f"| {model} | {' | '.join(f'{figure:.3f}' for figure in figures)} |")


if __name__ == "__main__":
    main()
