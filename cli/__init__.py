"""The `refexp` command. Each subcommand is a thin call of a documented function.

Command files import that function lazily, so that `--help` stays instant.
"""

import atexit
import gc
from typing import Any

import click

from .. import __version__
from ..errors import InputError
from . import backups, corpora, evaluation, models, phrases, readiness, results, serving, studies

GROUPS = (studies, serving, readiness, models, results, backups, corpora, evaluation, phrases)


class Commands(click.Group):
    """Shows what is wrong with the user's input as a message, not as a traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(str(error)) from None
        except OSError as error:
            if isinstance(error, BrokenPipeError):  # click ends quietly on this one
                raise
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}.") from None


@click.group(
    cls=Commands,
    commands=[command for group in GROUPS for command in group.COMMANDS],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(__version__, prog_name="refexp")
def main() -> None:
    """Find out whether people can identify what a generated description refers to."""
    # Importing the scientific libraries makes a million lasting objects. Searching those for
    # cycles, again and again and once more at exit, would take a tenth of a report's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
