"""SIGKILL at random moments, under participants whose requests and replies go astray."""

import http.client
import json
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

import pytest

from refexp.experiment import extend
from refexp.experiment.recruitment.recruiters import random_code
from refexp.experiment.storage.designs import read_status
from refexp.experiment.storage.enrolment import NoPlaceError
from support.runs import finish, newcomer
from support.studies import request, responses_of, runs_of, wait_until

PEOPLE, TRIALS, KILLS, REPEATS = 200, 7, 20, 60
STEPS = PEOPLE * (1 + TRIALS)
FORM = {"Content-Type": "application/x-www-form-urlencoded"}


class Crowd:
    """Each step needs a turn. Handing those out keeps requests in flight up to the last kill."""

    def __init__(self, ports, consent_version):
        self.ports, self.consent_version = ports, consent_version
        self.turns = threading.Semaphore(0)
        self.enrolled = threading.Barrier(PEOPLE)  # so that nobody finds the study full
        self.acknowledged, self.cut_off = [], []
        self.stopped = False

    def take_part(self, person):
        """Returns the run's token. An acknowledged response is never sent again."""
        rng = random.Random(person)
        form = urlencode({"key": random_code(16), "version": self.consent_version})
        run = self._deliver(rng, "/", form, 303).headers["Location"]
        self.enrolled.wait()
        for trial in range(TRIALS):
            body = json.dumps({"trial": trial, "choice": trial, "rt_ms": 10 * person + trial + 1})
            assert (
                json.loads(self._deliver(rng, f"{run}/responses", body, 200).text)["stored"]
                == trial
            )
        return run.rpartition("/")[2]

    def stop(self):
        self.stopped = True
        self.enrolled.abort()
        self.turns.release(STEPS)

    def _deliver(self, rng, path, body, success):
        self.turns.acquire()
        while not self.stopped:
            fate = rng.choice(["fine"] * 7 + ["request lost", "reply lost", "doubled"])
            try:
                copies = {"request lost": 0, "doubled": 2}.get(fate, 1)
                replies = [
                    request(rng.choice(self.ports), "POST", path, body, FORM) for _ in range(copies)
                ]
                assert {reply.status for reply in replies} <= {success, 429}
                if fate in ("fine", "doubled") and replies[0].status == success:
                    self.acknowledged.append(path)
                    return replies[0]
            except ConnectionRefusedError:
                pass
            except OSError, http.client.HTTPException:
                self.cut_off.append(path)
            time.sleep(rng.uniform(0.02, 0.2))
        raise RuntimeError("The test has been stopped.")


def test_nothing_acknowledged_is_lost_or_doubled(backend, new_study, new_server):
    study, rng = new_study({"design.repeats": REPEATS}), random.Random(1)
    processes = 2 if backend == "postgresql" else 1
    servers = [new_server(study) for _ in range(processes)]
    crowd = Crowd([server.port for server in servers], read_status(study.db).consent_version)
    study.close()  # after each kill, the server alone recovers the database
    share = STEPS // KILLS
    with ThreadPoolExecutor(PEOPLE) as pool:
        people = [pool.submit(crowd.take_part, person) for person in range(PEOPLE)]
        try:
            for kill in range(KILLS):
                crowd.turns.release(share)
                moment = kill * share + rng.randrange(1, share // 2)
                wait_until(
                    lambda moment=moment: len(crowd.acknowledged) >= moment,
                    pause=lambda _: time.sleep(0.001),
                )
                victim = rng.choice(servers)
                victim.kill()
                victim.start()
            tokens = [person.result(timeout=120) for person in people]
        finally:
            crowd.stop()

    assert len(crowd.cut_off) >= KILLS, "The kills should have hit requests in flight."
    runs = runs_of(study)
    stored = {
        run.token: [(row["trial"], row["choice"], row["rt_ms"]) for row in rows]
        for run, rows in zip(runs, responses_of(study), strict=True)
    }
    assert stored == {
        token: [(trial, trial, 10 * person + trial + 1) for trial in range(TRIALS)]
        for person, token in enumerate(tokens)
    }
    assert Counter(run.list_number for run in runs) == {1: 67, 2: 67, 3: 66}
    counted = Counter(run.list_number for run in runs if run.status == "counted")
    assert counted == dict.fromkeys((1, 2, 3), REPEATS)
    # With room for 67 on each list exactly one place is left, unless a tally has drifted.
    extend(study, 67 - REPEATS)
    assert finish(study, newcomer(study)).list_number == 3
    assert {run.status for run in runs_of(study)} == {"counted"}
    with pytest.raises(NoPlaceError, match="full"):
        newcomer(study)
