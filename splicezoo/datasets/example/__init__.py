"""One megabase of Drosophila melanogaster with its coding exons. README.md has the credit."""

from pathlib import Path

GENOME = Path(__file__).with_name("genome.fa.gz")
ANNOTATION = Path(__file__).with_name("annotation.gtf.gz")
CREDIT = "BDGP sequence and FlyBase proteins aligned by Scipio, from the AUGUSTUS tutorial (Artistic Licence)"
