"""Commands that get data and results out of a study."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from .. import experiment
from .options import FOLDER, PATH, comma_list, conditions, name_values, progress_bar

WHOSE = click.option(
    "--simulated/--people",
    default=None,
    help="Whose trials.  [default: people's, or simulated ones until anyone has responded]",
)


@click.command()
@FOLDER
@click.option("--out", type=PATH, required=True, help="A .csv or .xlsx file, or a folder.")
@click.option("--archive", is_flag=True, help="A Psych-DS data set with stimuli and design.")
@click.option("--photographs", is_flag=True, help="Put the photographs in the archive too.")
@click.option("--corpus", is_flag=True, help="Speakers' descriptions, as a folder of materials.")
@click.option("--tuna", is_flag=True, help="Write that corpus as TUNA's XML.")
@click.option("--participants", is_flag=True, help="A row a person, with the questionnaire.")
@click.option("--paths", is_flag=True, help="A row for each point of the pointer's paths.")
@click.option("--payments", is_flag=True, help="The payment list, with recruiter ids.")
@click.option("--approve", is_flag=True, help="The bare ids of everyone who finished.")
@click.option("--listeners", is_flag=True, help="Model listeners' answers.")
@click.option("--heds", is_flag=True, help="A HEDS 3.0 datasheet, as .json.")
@WHOSE
def export(
    folder: Path,
    out: Path,
    archive: bool,
    photographs: bool,
    corpus: bool,
    tuna: bool,
    participants: bool,
    paths: bool,
    payments: bool,
    approve: bool,
    listeners: bool,
    heds: bool,
    simulated: bool | None,
) -> None:
    """Write the trial table, a corpus, or a full archive."""
    if (
        archive + (corpus or tuna) + participants + paths + payments + approve + listeners + heds
        > 1
    ):
        raise click.UsageError(
            "Choose one of --archive, --corpus, --participants, --paths, --payments, --approve, "
            "--listeners and --heds."
        )
    if photographs and not archive:
        raise click.UsageError("--photographs goes with --archive.")
    if (payments or approve) and simulated:
        raise click.UsageError("Simulated participants are not paid: leave out --simulated.")
    if paths and simulated:
        raise click.UsageError("Simulated participants move no pointer: leave out --simulated.")
    if corpus or tuna:
        made = experiment.export_corpus(folder, out, simulated=simulated, tuna=tuna)
        whose = " by simulated participants" * made.synthetic
        click.echo(
            f"Wrote {out}, with {sum(len(i.references) for i in made.items):,} descriptions{whose}."
        )
        if made.unconfirmed:
            click.echo(f"Nobody has confirmed {made.unconfirmed:,} of their annotations.")
        return
    if heds:
        left = experiment.export_heds(folder, out)
        click.echo(f"Wrote {out}. Load it in the HEDS form, and answer what only you can:")
        click.echo("\n".join(f"  {question}" for question in left))
        return
    if listeners:
        experiment.export_listeners(folder, out)
        click.echo(f"Wrote {out}, of models' answers.")
        return
    if paths:
        experiment.export_paths(folder, out)
        click.echo(f"Wrote {out}.")
        return
    if approve:
        click.echo(
            f"Wrote {out}, with {experiment.export_approvals(folder, out)} id(s) to approve."
        )
        return
    if payments:
        experiment.export_payments(folder, out)
        click.echo(f"Wrote {out}. It identifies people, so keep it apart from the data.")
        return
    write = experiment.export_participants if participants else experiment.export_trials
    if archive:
        write = partial(experiment.export_archive, photographs=photographs)
    pool = write(folder, out, simulated=simulated)
    click.echo(f"Wrote {out}{', of simulated participants' if pool == 'simulated' else ''}.")


@click.command()
@click.argument("source", metavar="DIR|TABLE", type=PATH)
@click.option("--out", type=PATH, required=True, help="The folder for the report.")
@click.option(
    "--columns",
    multiple=True,
    callback=name_values,
    metavar="OURS=THEIRS,...",
    help="A table's column names, such as participant=subj,rt_ms=RT.",
)
@click.option(
    "--where",
    multiple=True,
    callback=conditions,
    metavar="COLUMN=VALUE",
    help="Only a table's rows with this value, or with any (*). May be repeated.",
)
@click.option(
    "--factors",
    callback=comma_list,
    metavar="A,B",
    help="Columns to cross.  [default: a study's factors, or system]",
)
@click.option("--by", metavar="COLUMN", help="Split the results by a property of items.")
@click.option(
    "--metrics", type=PATH, metavar="FILE", help="Measures to rank: system, item and numbers."
)
@click.option(
    "--time-unit",
    type=click.Choice(["ms", "s"], case_sensitive=False),
    default="ms",
    help="The unit of a table's times.",
)
@click.option(
    "--rules",
    multiple=True,
    callback=name_values,
    metavar="RULE=VALUE,...",
    help="Exclusions for a table or archive, such as min_rt_ms=300,outliers=trim.",
)
@WHOSE
def report(source: Path, out: Path, **options: Any) -> None:
    """Analyse a study, an archive or any lab's trial table."""
    with progress_bar("Analysing") as progress:
        page = experiment.report(source, out, progress=progress, **options)
    click.echo(f"Wrote {page}")


@click.command()
@FOLDER
@click.argument("file", type=PATH)
@click.option("--delete-returned", is_flag=True, help="Also delete returned people's data.")
def reconcile(folder: Path, file: Path, delete_returned: bool) -> None:
    """Follow Prolific's export: reopen places, and flag unknown ids."""
    found = experiment.reconcile(folder, file, delete_returned=delete_returned)
    click.echo("\n".join(found.sentences()))


COMMANDS = [export, report, reconcile]
