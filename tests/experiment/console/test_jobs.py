"""Work in another process, and the catalogue that spares the server a corpus."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import pytest

from refexp.experiment import Settings
from refexp.experiment.console.background import ensure_job
from refexp.experiment.console.catalogue import take_catalogue
from refexp.experiment.design.materials import load_materials, study_corpus
from refexp.experiment.study.jobs import (
    Job,
    discard_downloads,
    find_job,
    find_jobs,
    jobs_held,
)
from support.studies import wait_until


def test_a_new_stamp_cancels_the_old_job_and_files_expire(new_study):
    folder = new_study().folder
    old = ensure_job(folder, "trials", 1, simulated=False)
    assert ensure_job(folder, "trials", 1, simulated=False) == old
    new = ensure_job(folder, "trials", 2, keep_s=0.5, simulated=False)
    assert find_jobs(folder) == [new]
    assert "no responses from people yet" in wait_until(new.outcome)["problems"][0]
    wait_until(lambda: not find_jobs(folder))


def test_jobs_that_are_asked_for_at_once_leave_one_that_is_whole(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.executable", shutil.which("true") or pytest.skip("needs `true`"))

    def ask(stamp):
        ensure_job(tmp_path, "simulate", stamp, stamp_was=stamp)
        ensure_job(tmp_path, "trials", stamp)
        discard_downloads(tmp_path)
        with jobs_held(tmp_path):
            return [job.arguments() for job in find_jobs(tmp_path, "simulate")]

    with ThreadPoolExecutor(8) as pool:
        assert all(len(found) == 1 and found[0] for found in pool.map(ask, range(100)))


def test_what_a_cancelled_job_left_behind_is_started_afresh(new_study):
    folder = new_study().folder
    job = ensure_job(folder, "catalogue", 1)
    wait_until(job.outcome)
    job.discard()
    job.out.mkdir(parents=True)  # as its process does, if it has not yet noticed
    assert find_job(folder, "catalogue") is None
    assert "result" in wait_until(ensure_job(folder, "catalogue", 1).outcome)


def test_a_job_that_falls_silent_has_failed(tmp_path):
    assert Job(tmp_path).outcome() is None
    os.utime(tmp_path, (0, 0))
    assert Job(tmp_path).outcome() == {"problems": ["The work was interrupted."]}


def test_the_catalogue_counts_the_items_that_a_design_can_use(tuna_path, tmp_path):
    base = Settings(corpus=str(tuna_path), systems=["ia"], outputs=["mine.csv"])
    corpus = study_corpus(base, tmp_path)
    rows = "".join(f"Mine,{item.id},it\n" for item in corpus.items[::3])
    (tmp_path / "mine.csv").write_text(f"system,item,phrase\n{rows}", encoding="utf-8")
    catalogue, counts = take_catalogue(base, tmp_path), set()
    for systems, domain in product([["ia"], ["human"], ["MINE", "human"]], ["", "People"]):
        design = base.design.model_copy(update={"domain": domain})
        settings = base.model_copy(update={"systems": systems, "design": design})
        most = len(load_materials(settings, tmp_path, corpus).usable) - design.practice
        assert catalogue.most_items(systems, design) == most
        counts.add(most)
    assert len(counts) >= 4
