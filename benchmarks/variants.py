"""Score the SNVs of MFASS and Vex-seq with splicezoo and with SpliceAI's networks, and time the two commands.

SPLICEAI is the `spliceai` program, in an environment of its own. Its weights are for non-commercial use only.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd
from scipy.stats import spearmanr
from sklearn.metrics import average_precision_score

import splicezoo
from splicezoo.genome.bases import decode, encode, one_hot, reverse_complement, windows_at
from splicezoo.io.fasta import read_fasta

SCORES, PLACES = ["DS_AG", "DS_AL", "DS_DG", "DS_DL"], ["DP_AG", "DP_AL", "DP_DG", "DP_DL"]
CONTEXT, MFASS_DISTANCE, VEXSEQ_DISTANCE = 5_000, 50, 200
OUR_VARIANTS, THEIR_VARIANTS = 20_000, 40
Tool = Callable[[dict[str, str], pd.DataFrame, int], pd.DataFrame]
"""From sequences, SNVs (CHROM, POS, REF, ALT, STRAND) and a distance, to `SCORES` and `PLACES` for each."""


def write_vcf(variants: pd.DataFrame, path: Path) -> Path:
    contigs = "".join(f"##contig=<ID={name}>\n" for name in variants["CHROM"].unique())
    rows = "".join(f"{v.CHROM}\t{v.POS}\t.\t{v.REF}\t{v.ALT}\t.\t.\t.\n" for v in variants.itertuples())
    path.write_text(f"##fileformat=VCFv4.2\n{contigs}#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n{rows}")
    return path


def ours(model: str) -> Tool:
    def tool(genome: dict[str, str], variants: pd.DataFrame, distance: int) -> pd.DataFrame:
        with tempfile.TemporaryDirectory() as folder:
            table = splicezoo.score_variants(
                genome, write_vcf(variants, Path(folder, "in.vcf")), model, distance=distance
            )
        keys = ["CHROM", "POS", "ALT", "STRAND"]
        return variants[keys].merge(table.drop_duplicates(keys), how="left")

    return tool


def theirs(files: list[Path]) -> Tool:
    """The command's arithmetic on its networks. It pays for each reference once, and pads with N only off a contig."""
    import keras

    networks = [keras.models.load_model(file, compile=False) for file in files]

    def run(window: Any, minus: bool) -> Any:
        x = one_hot(reverse_complement(window) if minus else window)[None]
        return np.mean([network.predict_on_batch(x)[0] for network in networks], axis=0)[:: -1 if minus else 1]

    def tool(genome: dict[str, str], variants: pd.DataFrame, distance: int) -> pd.DataFrame:
        rows, half = {}, 256 + distance
        for (name, strand, centre), some in variants.groupby(["CHROM", "STRAND", variants["POS"] // 512 * 512 + 256]):
            start = max(int(centre) - half - CONTEXT, 0)  # type: ignore[call-overload]
            near = np.pad(encode(genome[str(name)][start : start + 2 * (half + CONTEXT)]), (0, 512), constant_values=4)
            window = windows_at(near, np.array([centre]) - start, 2 * (half + CONTEXT))[0]
            before = run(window, strand == "-")
            for index, position, alt in zip(some.index, some["POS"], some["ALT"], strict=True):
                at, changed = position - 1 - centre + half, window.copy()
                changed[CONTEXT + at] = encode(alt)[0]
                change = (run(changed, strand == "-") - before)[max(at - distance, 0) : at + distance + 1]
                four = np.column_stack([change[:, 1], -change[:, 1], change[:, 2], -change[:, 2]])
                rows[index] = [*four.max(axis=0), *(four.argmax(axis=0) - min(at, distance))]
        return pd.DataFrame.from_dict(rows, orient="index", columns=SCORES + PLACES).sort_index()

    return tool


def mfass(data: Path, tool: Tool) -> float:
    """AP of the greatest of the four scores, on the strand of the annotated gene with the nearest exon."""
    from splicezoo.io.annotation import read_annotation

    folder, table = (
        data / "genomes" / "homo_sapiens",
        pd.read_csv(data / "variants/mfass_chr19_grch38.tsv.gz", sep="\t"),
    )
    [(name, bases)] = read_fasta(folder / "genome.fa.gz")
    exons = [(s, e, t.strand) for t in read_annotation(next(folder.glob("annotation.*"))) for s, e in t.exons]
    ends = np.array([exon[:2] for exon in exons])
    strands = [exons[abs(ends - position).min(axis=1).argmin()][2] for position in table["pos"]]
    variants = pd.DataFrame(
        {"CHROM": name, "POS": table["pos"], "REF": table["ref"], "ALT": table["alt"], "STRAND": strands}
    )
    scores = tool({name: decode(bases)}, variants, MFASS_DISTANCE)[SCORES].fillna(0)
    return float(average_precision_score(table["sdv"], scores.max(axis=1)))


def vexseq(data: Path, tool: Tool) -> float:
    """Rank correlation with the gains less the losses at the exon's own two ends. Only its short sequence is known."""
    table = pd.read_csv(data / "variants/vexseq_hepg2.tsv.gz", sep="\t").dropna(subset="HepG2_delta_psi")
    table = table[(table["reference"].str.len() == 1) & (table["variant"].str.len() == 1)]
    table = table[(table["REF_SEQ"].str.len() == table["ALT_SEQ"].str.len()) & (table["REF_SEQ"] != table["ALT_SEQ"])]
    pairs = list(zip(table["REF_SEQ"].str.upper(), table["ALT_SEQ"].str.upper(), strict=True))
    names = {ref: f"exon{number}" for number, ref in enumerate(dict.fromkeys(ref for ref, _ in pairs))}
    places = [int((encode(ref) != encode(alt)).argmax()) for ref, alt in pairs]
    rows = [(names[ref], at + 1, ref[at], alt[at], "+") for (ref, alt), at in zip(pairs, places, strict=True)]
    variants = pd.DataFrame(rows, columns=["CHROM", "POS", "REF", "ALT", "STRAND"])
    found = tool({name: ref for ref, name in names.items()}, variants, VEXSEQ_DISTANCE)
    first, last = table["exon_offset"].to_numpy() + 1, (table["exon_offset"] + table["exon_len"]).to_numpy()
    own = found[PLACES].to_numpy(float) + variants[["POS"]].to_numpy() == np.column_stack([first, first, last, last])
    return float(spearmanr((found[SCORES].to_numpy(float) * own) @ [1, -1, 1, -1], table["HepG2_delta_psi"]).statistic)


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
@click.argument("spliceai", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("parts", nargs=-1, type=click.Choice(["speed", "general", "human", "spliceai"]))
@click.option("--networks", default=5, show_default=True, help="How many of SpliceAI's five to average.")
def main(data: Path, spliceai: Path, parts: tuple[str, ...], networks: int) -> None:
    for part in parts or ("speed", "general", "human", "spliceai"):
        if part == "speed":
            speeds(data, spliceai)
            continue
        files = sorted(spliceai.parents[1].rglob("models/spliceai?.h5"))[:networks]
        tool = theirs(files) if part == "spliceai" else ours(part)
        click.echo(f"{part}: MFASS AP {mfass(data, tool):.3f}, Vex-seq rank correlation {vexseq(data, tool):.3f}")


if __name__ == "__main__":
    main()
