"""The command that serves studies."""

from pathlib import Path

import click

from .. import experiment
from .options import FOLDER

PORT = click.option("--port", default=8000, type=click.IntRange(1, 65535), help="The port.")


@click.command()
@FOLDER
@click.option("--host", default="127.0.0.1", help="The address to listen on.")
@PORT
def serve(folder: Path, host: str, port: int) -> None:
    """Serve participants at / and the experimenter at /admin."""
    experiment.serve(folder, host, port, announce=click.echo)


COMMANDS = [serve]
