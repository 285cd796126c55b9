"""Commands for before anyone is paid, and the console's password."""

from pathlib import Path

import click

from .. import experiment
from .options import FOLDER, PATH, comma_list, name_values, progress_bar

USUAL_DIFFERENCES = {"time": 200.0, "success": 10.0}


def whole_numbers(ctx: click.Context, param: click.Parameter, text: str | None) -> list[int]:
    return [click.INT(part, param, ctx) for part in comma_list(ctx, param, text) or []]


@click.command()
@FOLDER
@click.option("--all", "every_case", is_flag=True, help="List every case, not a few examples.")
def check(folder: Path, every_case: bool) -> None:
    """List everything wrong or risky in a study. Errors give exit status 1."""
    with progress_bar("Building the design") as progress:
        concerns = experiment.check(folder, progress)
    for concern in concerns:
        colour = "red" if concern.level == "error" else "yellow"
        click.echo(f"{click.style(concern.level.title(), fg=colour, bold=True)}: {concern.summary}")
        shown = concern.cases if every_case else concern.examples
        hidden = len(concern.cases) - len(shown)
        lines = [*shown, f"... and {hidden:,} more"] if hidden else shown
        click.echo("".join(f"  {line}\n" for line in lines))
    errors = sum(concern.level == "error" for concern in concerns)
    click.echo(f"{errors} error(s), {len(concerns) - errors} warning(s).")
    if errors:
        raise SystemExit(1)


@click.command()
@FOLDER
@click.option(
    "--measure",
    type=click.Choice(["time", "success"], case_sensitive=False),
    default="time",
    help="What the systems differ in.",
)
@click.option(
    "--difference",
    type=float,
    help="Between two systems: in ms, or in percentage points of success.  [default: 200 or 10]",
)
@click.option(
    "--term",
    metavar="A|A:B",
    help="With factors: the main effect or interaction that has the difference.  "
    "[default: the first factor]",
)
@click.option("--target", default=0.8, help="The power to reach.")
@click.option("--pilot", type=PATH, help="A study, archive or table to take variances from.")
@click.option(
    "--variances",
    multiple=True,
    callback=name_values,
    metavar="NAME=VALUE,...",
    help="Stated ones: the SDs participant, item, scene, participant_system, item_system and "
    "scene_system; for time also residual and mean_ms, and for success the share success.",
)
@click.option(
    "--participants",
    callback=whole_numbers,
    metavar="N,N",
    help="Simulate these sizes, and do not search for the one that is needed.",
)
@click.option("--studies", default=1000, help="How many to simulate at each size.")
@click.option("--out", type=PATH, help="The folder for table and plot.  [default: DIR/power]")
def power(
    folder: Path,
    measure: str,
    difference: float | None,
    term: str | None,
    target: float,
    pilot: Path | None,
    variances: dict[str, str],
    participants: list[int],
    studies: int,
    out: Path | None,
) -> None:
    """Say how many participants this design needs, by simulating it."""
    out = out or folder / "power"
    if difference is None:
        difference = USUAL_DIFFERENCES[measure]
    with progress_bar("Simulating") as progress:
        rows = experiment.power(
            folder,
            out,
            difference_ms=difference if measure == "time" else None,
            difference_points=difference if measure == "success" else None,
            term=term,
            pilot=pilot,
            variances=variances,
            participants=participants,
            target=target,
            studies=studies,
            progress=progress,
        ).to_dict("records")
    first = rows[0]
    origin = f"{'stated, or else ' if variances else ''}{first['variances']}"
    click.echo(
        f"The chance of finding {first['question']},\n"
        f"in {studies:,} simulated studies. Variances are {origin}.\n"
        "\nParticipants  Power  95% interval  For that pair"
    )
    for row in rows:
        interval = f"{row['low']:.0%} to {row['high']:.0%}"
        click.echo(
            f"{row['participants']:>12}  {row['power']:>5.0%}  {interval:>12}  "
            f"{row['pair_power']:>13.0%}"
        )
    if "answer" in first:
        click.echo(f"\n{click.wrap_text(first['answer'])}")
    if first["caution"]:
        click.echo(f"\n{click.wrap_text('Caution: ' + first['caution'])}")
    click.echo(f"\nWrote {out / 'power.svg'}, with a PDF and a CSV.")


@click.command()
@FOLDER
def password(folder: Path) -> None:
    """Give the console a new password, and log everyone out."""
    click.echo(f"Password: {experiment.reset_password(folder)}")
    click.echo("Keep it safe: it is shown only now. The old one no longer works.")


COMMANDS = [check, power, password]
