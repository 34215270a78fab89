"""Score the bundled models on each species' test regions, and print the tables of docs/models.md."""

import tempfile
from pathlib import Path
from typing import Any

import click

import splicezoo

OWN_MODELS = {
    "cryptosporidium_parvum": "cryptosporidium",
    "plasmodium_falciparum": "plasmodium",
    "schizosaccharomyces_pombe": "pombe",
    "caenorhabditis_elegans": "worm",
    "drosophila_melanogaster": "fly",
    "arabidopsis_thaliana": "arabidopsis",
    "homo_sapiens": "human",
    "homo_sapiens_genes": "human",
}
GENETIC_CODES = {"paramecium_tetraurelia": 6}
SURE = 0.9


def annotation_in(folder: Path) -> Path:
    return next(iter([*folder.glob("revised.*"), *folder.glob("annotation.*")]))


def reports(folder: Path, model: str | Path, threads: int | None) -> dict[str, Any]:
    """What `compare` says of all sites, of the introns, of the genes, and of the genes that score above `SURE`."""
    genome, found = folder / "genome.fa.gz", {}
    same: Any = {"regions": folder / "test.bed", "genetic_code": GENETIC_CODES.get(folder.name), "threads": threads}
    with tempfile.TemporaryDirectory() as scratch:
        sites, introns, genes, sure = (Path(scratch, name) for name in ("a.tsv", "b.gff3", "c.gtf", "d.gtf"))
        splicezoo.stream_predictions(genome, model, min_score=0, **same).write(sites)
        splicezoo.stream_predictions(genome, model, **same).write(introns)
        splicezoo.stream_genes(genome, model, **same).write(genes)
        rows = [line.split("\t") for line in genes.read_text().splitlines(keepends=True) if line[0] != "#"]
        chosen = {row[8].split(";")[0] for row in rows if row[2] == "gene" and float(row[5]) > SURE}
        sure.write_text("".join("\t".join(row) for row in rows if row[8].split(";")[0] in chosen))
        for name, path in (("sites", sites), ("introns", introns), ("genes", genes), ("sure", sure)):
            if path.stat().st_size:
                found[name] = splicezoo.compare(path, annotation_in(folder), genome, **same)
    return found


def row(folder: Path, model: str, threads: int | None) -> str:
    found = reports(folder, model, threads)
    figures = [found["sites"]["sites"]["ap"], *map(found["introns"]["introns"].get, ("precision", "recall", "f1"))]
    figures += [found["genes"][level]["f1"] for level in ("exons", "genes")]
    bands = {band["low"]: f"{band['share_annotated']:.2f} ({band['sites']})" for band in found["sites"]["calibration"]}
    sure = "{precision:.2f} ({predicted})".format(**found["sure"]["genes"]) if "sure" in found else "-"
    cells = [folder.name, model, *(f"{figure:.3f}" for figure in figures), bands[0.4], bands.get(SURE, "-"), sure]
    return f"| {' | '.join(cells)} |"


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("species", nargs=-1)
@click.option("--threads", type=int)
def main(data: Path, species: tuple[str, ...], threads: int | None) -> None:
    measures = "site AP | intron precision | recall | F1 | exon F1 | gene F1"
    click.echo(f"| species | model | {measures} | sites 0.4-0.6 | sites above 0.9 | genes above 0.9 |")
    click.echo("|---" * 11 + "|")
    for folder in [*sorted((data / "unseen").iterdir()), *(data / "genomes" / name for name in OWN_MODELS)]:
        for model in filter(None, ["general", OWN_MODELS.get(folder.name)]):
            if not species or folder.name in species:
                click.echo(row(folder, model, threads))


if __name__ == "__main__":
    main()
