from dataclasses import replace

import pytest

import splicezoo as api
from splicezoo.genome.bases import decode, encode, reverse_complement

DONOR, BRANCH_TO_ACCEPTOR = "ATATCCTTT", "TTTCCTTAACTTTTTTCAC"


@pytest.fixture(scope="module")
def minor(fly):
    """Part of the example, in which the first intron of each sure gene on the plus strand has become AT-AC."""
    letters = decode(next(iter(fly.contigs.values())))[:500_000]
    genes = [gene for gene in api.find_genes({"a": letters}) if gene.strand == "+" and gene.score > 0.7]
    introns, changed = [gene.introns[0] for gene in genes if gene.introns], list(letters)
    for start, end in introns:
        changed[start : start + len(DONOR)], changed[end - len(BRANCH_TO_ACCEPTOR) : end] = DONOR, BRANCH_TO_ACCEPTOR
    return "".join(changed), introns


def test_at_ac_introns_are_found_on_either_strand_and_not_invented(minor):
    letters, introns = minor
    mirrored = decode(reverse_complement(encode(letters)))
    plus, minus = (api.predict({"a": one}).query("kind == 'intron'") for one in (letters, mirrored))
    found = {(row.start, row.end) for row in plus.itertuples() if row.strand == "+" and letters[row.start] == "A"}
    assert found <= set(introns) and len(found) >= len(introns) / 2 > 3
    assert found <= {(len(letters) - row.end, len(letters) - row.start) for row in minus.itertuples()}


@pytest.mark.parametrize("second_from", ["general", "human"])
def test_breaking_one_is_a_loss_without_an_annotation(minor, second_from):
    model = replace(api.load_model(), variant_network=api.load_model(second_from).variant_network)
    letters, introns = minor
    donors = api.score({"a": letters}, min_score=0.5).query("kind == 'donor'")["offset"]
    start, end = next(intron for intron in introns if intron[0] in set(donors))
    names = [f"a-{start + 5}-C-G", f"a-{end}-C-T", f"a-{start + 13}-{letters[start + 12]}-{letters[start + 12]}T"]
    table = api.score_variants({"a": letters}, names, model).query("STRAND == '+'")
    assert (table["DS_DL"].iloc[0] > 0.5, table["DS_AL"].iloc[1] > 0.4, table["DS_DL"].iloc[2] < 0.2) == (True,) * 3
