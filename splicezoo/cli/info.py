"""splicezoo info"""

import json
from typing import Any

import click

import splicezoo
from splicezoo.cli import options
from splicezoo.cli.display import print_accuracy, print_table

_REGIONS_SHOWN = 4


@click.command("info", epilog="Example: splicezoo info general")
@click.argument("model", shell_complete=options.complete_model)
@options.as_json
def command(model: str, as_json: bool) -> None:
    """Describe MODEL, a bundled name or a file: its data, held-out regions and accuracy."""
    opened = splicezoo.load_model(model)
    card = opened.card
    if as_json:
        click.echo(json.dumps(json.loads(card.to_json()), indent=2))
        return
    low, median, high = (card.calibration.intron_lengths.quantile(share) for share in (0.05, 0.5, 0.95))
    facts = {
        "file": opened.path,
        "family": f"{card.family}, revision {card.revision}, from {card.package}",
        "options": ", ".join(f"{key}={value}" for key, value in card.options.items()),
        "reads": "whole stretches" if opened.design.dense else _window(*opened.design.flanks),
        "motifs": ", ".join(card.motifs),
        "genetic code": str(card.genetic_code),
        "calibration": card.calibration.method,
        "intron lengths": f"median {median:,} nt; 90 % within {low:,}-{high:,}",
        "started from": card.training["started_from"] or "random weights",
        "epochs": f"{card.training['epochs']}, keeping epoch {card.training['best_epoch']}",
        "saved with": ", ".join(f"{package} {version}" for package, version in card.versions.items()),
    }
    if opened.variant_network:
        facts["variants"] = f"scored together with a second network, {opened.variant_network}"
    if card.terms:
        facts["terms"] = card.terms
    if adaptation := card.training.get("adaptation"):
        given = f" and {adaptation['given_junctions']:,} given junctions" if adaptation["given_junctions"] else ""
        facts["adapted to"] = f"{adaptation['genome']}, by {adaptation['labels']} calls{given}: {adaptation['outcome']}"
    print_table(["", ""], facts.items())
    click.echo()
    rows = [_data(data) for data in card.training["data"]]
    rows += [_data(data, " (inherited)") for data in card.training["inherited_data"]]
    print_table(["data", "trained on", "validated on", "excluded (BED)"], rows)
    if card.metrics:
        click.echo()
        print_accuracy(card.metrics)


def _window(before: int, after: int) -> str:
    return f"{before + after}-nt windows: {before} nt before the junction and {after} after"


def _data(data: dict[str, Any], suffix: str = "") -> list[str]:
    name = data["name"] + suffix
    if "windows" in data:
        return [name, f"{data['windows']:,} windows", f"{data['validation_windows']:,} windows", "-"]
    regions = [f"{name}:{start}-{end}" for name, start, end in data["excluded"]]
    more = f" and {len(regions) - _REGIONS_SHOWN} more" if len(regions) > _REGIONS_SHOWN else ""
    return [
        name,
        f"{data['bases'] / 1e6:.1f} Mb, {data['introns']:,} {data.get('labels', 'annotated')} introns",
        f"{data['validation_bases'] / 1e6:.1f} Mb in {len(data['validation'])} blocks",
        ", ".join(regions[:_REGIONS_SHOWN]) + more or "-",
    ]
