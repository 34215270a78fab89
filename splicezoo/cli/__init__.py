"""The command line. A command imports its machinery when it runs, so that `--help` is quick."""

import atexit
import gc
import os
import signal
import sys
from collections import Counter
from typing import Any

import click

from splicezoo.allocator import return_freed_memory
from splicezoo.cli import (
    adapt,
    annotate,
    check_plugin,
    compare,
    evaluate,
    example,
    explain,
    genes,
    info,
    junctions,
    listing,
    predict,
    train,
    variants,
)
from splicezoo.cli.failures import check_memory_cap, crash_explained, explained

JOBS = {
    "Annotate a genome": {
        annotate.command: "Go from a new assembly to genes and a report.",
        predict.command: "Find splice sites and introns.",
        genes.command: "Find protein-coding genes with a given model.",
        junctions.command: "Score the introns of RNA-seq or of an annotation.",
        compare.command: "Measure predictions against an annotation.",
    },
    "Study variants": {
        variants.command: "Score what variants do to splicing.",
        explain.command: "Show which bases a site's score depends on.",
    },
    "Make a model": {
        adapt.command: "Fit one to a genome without an annotation.",
        train.command: "Train one on annotated data.",
    },
    "Compare architectures": {
        evaluate.command: "Cross-validate them, and export the best.",
        check_plugin.command: "Check that your own keeps the plugin contract.",
    },
    "Look around": {
        listing.command: "List the installed families, models and datasets.",
        info.command: "Describe a model.",
        example.command: "Write a small genome and its annotation.",
    },
}


class Commands(click.Group):
    """The one error boundary: 2 for usage, 1 for data, 130 for Ctrl-C and 141 for a closed pipe."""

    def invoke(self, ctx: click.Context) -> Any:
        gc.set_threshold(200_000)  # imports and contig lists make many objects and few cycles
        atexit.register(gc.freeze)  # so Python need not look for them as it ends
        return_freed_memory()
        # SIGTERM becomes an exception, so that partial files are removed and the workers are stopped.
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        try:
            with crash_explained():
                result = super().invoke(ctx)
            sys.stdout.flush()
            return result
        except click.UsageError as error:
            error.ctx = None  # print only the message, without a usage summary above it
            raise
        except KeyboardInterrupt:
            sys.exit(130)
        except BrokenPipeError:
            _discard_stdout()
            sys.exit(141)
        except click.ClickException, click.Abort, click.exceptions.Exit:
            raise
        except Exception as error:
            if ctx.params["debug"] or not (message := explained(error)):
                raise
            try:
                sys.stdout.flush()
            except OSError:
                _discard_stdout()
            raise click.ClickException(message) from error

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for job, commands in JOBS.items():
            with formatter.section(job):
                formatter.write_dl([(f"{command.name:{width}}", summary) for command, summary in commands.items()])

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """Make the checks that all commands share."""
        name, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            # click would keep only the last value of a repeated option.
            lenient = click.Context(command, ctx, resilient_parsing=True)
            for option, count in Counter(command.make_parser(lenient).parse_args(list(rest))[2]).items():
                if count > 1 and isinstance(option, click.Option) and not (option.multiple or option.is_flag):
                    raise click.UsageError(f"{max(option.opts, key=len)} is given {count} times, but takes one value")
            if any(option.name == "threads" for option in command.params):  # only commands that run a network have it
                check_memory_cap()
        return name, command, rest


def _discard_stdout() -> None:
    """Without this, Python's flush at exit would fail again and print a second error."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


@click.group(
    cls=Commands,
    commands=[command for commands in JOBS.values() for command in commands],
    epilog="Example: splicezoo predict genome.fa -o introns.gff3",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.option("--debug", is_flag=True, help="Show the traceback of an error.")
@click.version_option(package_name="splicezoo")
def main(debug: bool) -> None:
    """Find splice sites, introns and genes, score variants, and compare the models that do it."""
