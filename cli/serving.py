"""The command that serves studies."""

from collections.abc import Sequence
from pathlib import Path

import click

from .. import experiment
from .options import PATH

PORT = click.option("--port", default=8000, type=click.IntRange(1, 65535), help="The port.")
FOLDERS = click.argument("folders", metavar="DIR...", type=PATH, nargs=-1, required=True)
ALL = click.option("--all", "inside", is_flag=True, help="Take every study folder inside DIR.")


def folders_inside(parents: Sequence[Path]) -> list[Path]:
    found = (one for parent in parents for one in sorted(parent.iterdir()))
    if study := next((parent for parent in parents if (parent / "study.toml").exists()), None):
        raise click.UsageError(f"{study} is a study itself. Leave out --all.")
    return [one for one in found if one.is_dir() and not one.name.startswith(".")]


@click.command()
@FOLDERS
@ALL
@click.option("--host", default="127.0.0.1", help="The address to listen on.")
@PORT
@click.option("--behind-proxy", is_flag=True, help="Trust one proxy's X-Forwarded-* headers.")
def serve(
    folders: tuple[Path, ...], inside: bool, host: str, port: int, behind_proxy: bool
) -> None:
    """Serve participants at / and the experimenter at /admin.

    With several folders, or with --all, each study is at /NAME/ and /NAME/admin.
    """
    studies = folders_inside(folders) if inside else folders if folders[1:] else folders[0]
    experiment.serve(studies, host, port, announce=click.echo, behind_proxy=behind_proxy)


COMMANDS = [serve]
