"""A tiny genome with two genes, for the tests of readers."""

from splicezoo.genome.bases import encode
from splicezoo.progress import Progress

INTRON = "GT" + "C" * 26 + "AG"
GENE = "ATG" + "CAA" * 9 + INTRON + "CAA" * 10 + INTRON + "CAA" * 9 + "TAA"
LETTERS = "C" * 30 + GENE + "C" * 120 + GENE + "C" * 50
FASTA = f">c\n{LETTERS}\n"
CONTIGS = {"c": encode(LETTERS)}
A, B = [(30, 60), (90, 120), (150, 180)], [(300, 330), (360, 390), (420, 450)]
"""The exons of each gene."""
A_INTRONS, B_INTRONS = {(60, 90), (120, 150)}, {(330, 360), (390, 420)}


def rows(kind, spans, attributes, strand="+", source="x", seqid="c"):
    """GFF rows for 0-based spans. `{n}` in the attributes numbers them."""
    return "".join(
        f"{seqid}\t{source}\t{kind}\t{start + 1}\t{end}\t.\t{strand}\t0\t{attributes.format(n=n)}\n"
        for n, (start, end) in enumerate(spans, 1)
    )


def over(kind, spans, attributes, **columns):
    """One row that covers all the spans."""
    return rows(kind, [(spans[0][0], spans[-1][1])], attributes, **columns)


class Notes(Progress):
    def __init__(self):
        self.text = ""

    def note(self, message):
        self.text += message + "\n"
