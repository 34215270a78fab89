"""The example, rewritten as a ciliate would spell it: TAA and TAG stand for glutamine, and only TGA stops."""

import numpy as np
import pytest
from Bio import SeqIO
from Bio.Seq import Seq
from Bio.SeqFeature import SeqFeature, SimpleLocation
from Bio.SeqRecord import SeqRecord

import splicezoo as api
from splicezoo.datasets import example
from splicezoo.datasets.labels import LabelledGenome
from splicezoo.genome.bases import decode, encode
from splicezoo.genome.regions import Region


@pytest.fixture(scope="module")
def ciliate(fly):
    """The letters, and the coding sequences on the plus strand."""
    [(name, bases)] = fly.contigs.items()
    bases, genes = bases.copy(), LabelledGenome(fly).stretches([Region(name, 0, len(bases))])[0].genes
    for exons, _ in genes:
        codons = np.concatenate([np.arange(*exon) for exon in exons])
        for places in codons[: len(codons) // 3 * 3].reshape(-1, 3):
            if (codon := decode(bases[places])) in ("CAA", "CAG", "TAA", "TAG"):
                bases[places] = encode(f"T{codon[1:]}" if codon[0] == "C" else "TGA")
    return decode(bases), {tuple(map(tuple, exons.tolist())) for exons, _ in genes}


def test_genes_and_introns_are_found_only_under_the_right_code(ciliate):
    letters, true = ciliate
    ends = {exon[1] for exons in true for exon in exons[:-1] if exon[1] < 400_000}
    genes, donors = {}, {}
    for code in (1, 6):
        genes[code] = len({tuple(g.exons) for g in api.find_genes({"a": letters[:400_000]}, genetic_code=code)} & true)
        donors[code] = len(ends & set(api.predict({"a": letters[:400_000]}, genetic_code=code)["start"]))
    assert genes[1] < 3 and genes[6] >= 10 and donors[6] > donors[1]


def test_a_genbank_files_transl_table_counts(ciliate, tmp_path):
    record = SeqRecord(Seq(ciliate[0][150_000:250_000]), "a", annotations={"molecule_type": "DNA"})
    record.features = [SeqFeature(SimpleLocation(0, 90, 1), "CDS", qualifiers={"transl_table": "6"})]
    SeqIO.write(record, tmp_path / "a.gb", "genbank")
    found = api.find_genes(tmp_path / "a.gb")
    assert found == api.find_genes({"a": record}, genetic_code=6) != api.find_genes(tmp_path / "a.gb", genetic_code=1)


def test_a_model_remembers_its_code(splicezoo, write, fly, ciliate, tmp_path):
    genome, model = write("a.fa", f">{next(iter(fly.contigs))}\n{ciliate[0]}\n"), tmp_path / "m.h5"
    splicezoo("train", genome, example.ANNOTATION, "--from", "general", "--genetic-code", 6, "--epochs", 1, "-o", model)
    part = {"a": ciliate[0][150_000:250_000]}
    assert api.load_model(model).card.genetic_code == 6
    assert api.find_genes(part, model) == api.find_genes(part, model, genetic_code=6)
    assert any("TAA" in [gene.cds[at : at + 3] for at in range(0, 300, 3)] for gene in api.find_genes(part, model))
