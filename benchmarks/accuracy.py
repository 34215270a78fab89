"""Score the bundled models on each species' test regions, and print the tables of docs/models.md."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import click

SPECIES = {
    "cryptosporidium": "cryptosporidium_parvum",
    "plasmodium": "plasmodium_falciparum",
    "pombe": "schizosaccharomyces_pombe",
    "worm": "caenorhabditis_elegans",
    "fly": "drosophila_melanogaster",
    "arabidopsis": "arabidopsis_thaliana",
    "human": "homo_sapiens",
}


def splicezoo(*arguments: object) -> str:
    command = [sys.executable, "-m", "splicezoo", *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def score(folder: Path, command: str, model: str, *options: str) -> Any:
    genome, regions = folder / "genome.fa.gz", ("--regions", folder / "test.bed")
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "predictions")
        splicezoo(command, genome, "--model", model, *regions, *options, "-o", output)
        annotation = next(folder.glob("annotation.*"))
        return json.loads(splicezoo("compare", output, annotation, "--genome", genome, *regions, "--json"))


def honesty(report: Any, low: float) -> str:
    rows = [row for row in report["calibration"] if row["low"] == low]
    return "".join(f"{row['mean_score']:.2f} / {row['share_annotated']:.2f} ({row['sites']})" for row in rows)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    measures = "site AP | top-k | intron precision | recall | F1 | exon F1 | gene F1"
    click.echo(f"| species | model | {measures} | scored 0.4-0.6 | above 0.9 |")
    click.echo("|---" * 11 + "|")
    for own, species in SPECIES.items():
        for model in ("general", own):
            ranked = score(data / "genomes" / species, "predict", model, "--format", "sites", "--min-score", "0")
            introns = score(data / "genomes" / species, "predict", model)["introns"]
            genes = score(data / "genomes" / species, "genes", model)
            figures = [
                ranked["sites"]["ap"],
                ranked["sites"]["top_k"],
                *map(introns.get, ("precision", "recall", "f1")),
                *(genes[level]["f1"] for level in ("exons", "genes")),
            ]
            genus, epithet = species.split("_")
            cells = [f"{genus[0].upper()}. {epithet}", model, *(f"{figure:.3f}" for figure in figures)]
            click.echo(f"| {' | '.join([*cells, honesty(ranked, 0.4), honesty(ranked, 0.9)])} |")


if __name__ == "__main__":
    main()
