"""splicezoo check-plugin"""

import click

from splicezoo.cli import options
from splicezoo.errors import SpliceZooError


@click.command("check-plugin", epilog="Example: splicezoo check-plugin resnet")
@click.argument("name", shell_complete=options.complete_family)
def command(name: str) -> None:
    """Check that NAME, a family or a package of families, keeps the plugin contract."""
    from splicezoo.zoo.registry import discover

    registry = discover()
    own = [family for family, package in registry.packages.items() if package == name.replace("_", "-")]
    families = own if own and name not in registry.families else [registry.family(name).name]

    from splicezoo.testing import CHECKS, check_family

    failures = 0
    for family in families:
        for check in CHECKS:
            try:
                check_family(family, check)
                click.echo(f"ok    {family}: {check}")
            except SpliceZooError as error:
                failures += 1
                click.echo(f"FAIL  {family}: {error}")
    if failures:
        raise SpliceZooError(f"{failures} of {len(families) * len(CHECKS)} checks failed")
