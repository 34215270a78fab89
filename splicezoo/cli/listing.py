"""splicezoo list"""

import json

import click

from splicezoo.cli import options
from splicezoo.cli.display import print_table


@click.command("list")
@options.as_json
def command(as_json: bool) -> None:
    """List the installed families and the bundled models."""
    from splicezoo.zoo.bundled import bundled_models
    from splicezoo.zoo.registry import discover

    registry = discover()
    families = [
        {
            "name": name,
            "kind": "dense" if family.dense else "window",
            "package": registry.packages[name],
            "summary": family.summary,
            "options": family.configure(),
        }
        for name, family in registry.families.items()
    ]
    for failure in registry.failures:
        click.echo(failure, err=True)
    if as_json:
        listed = {"families": families, "models": list(bundled_models()), "failures": registry.failures}
        click.echo(json.dumps(listed, indent=2))
    else:
        print_table(["family", "kind", "package", "summary"], (list(family.values())[:4] for family in families))
        click.echo(f"\nBundled models: {', '.join(bundled_models())}")
