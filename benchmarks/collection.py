"""Durable responses a second: our server as shipped, beside oTree 6 and psiTurk.

200 participants each send 75 responses, one a request, as fast as they are acknowledged. All three
store to SQLite, and the load comes from this process, on the same machine. Needs Linux.
"""

import argparse
import asyncio
import html
import json
import os
import re
import shutil
import sqlite3
import statistics
import subprocess
import tempfile
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Protocol

import aiohttp
from processes import free_port, group_memory_mb, python_peer, running, serving, wait_for_http

from refexp.experiment import create_study, prepare
from refexp.experiment.study.demonstration import mark_as_demonstration

PEOPLE, TRIALS = 200, 75
Send = Callable[[int], Awaitable[None]]
Started = Iterator[tuple[int, subprocess.Popen[bytes]]]
# What our page sends besides the answer. The peers are spared it.
DETAILS = {
    "flags": [],
    "clock": "paint",
    "timer_resolution_ms": 0.005,
    "refresh_hz": 60,
    "viewport_width": 1366,
    "viewport_height": 768,
    "pointer": "mouse",
    "click_x": 0.512,
    "click_y": 0.403,
    "path": " ".join(f"{900 + 40 * step}:0.5{step}:0.4{step}" for step in range(15)),
}


def answer(trial: int) -> dict[str, Any]:
    return {"trial": trial, "choice": trial % 7, "rt_ms": 1500.25 + trial}


def query(file: Path, sql: str) -> list[Any]:
    with closing(sqlite3.connect(file)) as connection:
        return [value for (value,) in connection.execute(sql)]


def bare_environment(folder: Path) -> dict[str, str]:
    return {"PATH": os.environ["PATH"], "HOME": str(folder), "LANG": "C.UTF-8"}


class Product(Protocol):
    def start(self, folder: Path) -> Any: ...
    async def join(self, http: aiohttp.ClientSession, person: int) -> Send: ...
    def stored(self, folder: Path) -> int: ...


class Refexp:
    @contextmanager
    def start(self, folder: Path) -> Started:
        with create_study(folder) as study:
            mark_as_demonstration(study)
            prepare(study)  # as `refexp check` does, so that the server need not build the design
        with serving(folder) as started:
            yield started

    async def join(self, http: aiohttp.ClientSession, person: int) -> Send:
        form = await (await http.get("/")).text()
        fields = dict(re.findall(r'type="hidden" name="(\w+)" value="(\w+)"', form))
        reply = await http.post("/", data=fields)
        run = reply.url.path
        if fills := re.findall(r'<circle [^>]*fill="#(\w+)"', await reply.text()):
            names = {f"circle{at}": self._name(fill) for at, fill in enumerate(fills)}
            await (await http.post(f"{run}/colours", data=names)).read()

        async def send(trial: int) -> None:
            async with http.post(f"{run}/responses", json=answer(trial) | DETAILS) as reply:
                assert (await reply.json())["stored"] == trial

        return send

    def stored(self, folder: Path) -> int:
        return query(folder / "study.db", "SELECT count(*) FROM response")[0]

    @staticmethod
    def _name(fill: str) -> str:
        rgb = bytes.fromhex(fill)
        return "grey" if len(set(rgb)) == 1 else ("red", "green", "blue")[rgb.index(max(rgb))]


class OTree:
    @contextmanager
    def start(self, folder: Path) -> Started:
        programs = python_peer("OTREE_VENV", "otree==6.0.15") / "bin"
        shutil.copytree(Path(__file__).parent / "rivals/otree", folder, dirs_exist_ok=True)
        (folder / "_static").mkdir()
        path = f"{programs}:{os.environ['PATH']}"
        environment = bare_environment(folder) | {"OTREE_PRODUCTION": "1", "PATH": path}
        port = free_port()
        command = [programs / "otree", "prodserver", f"127.0.0.1:{port}"]
        with running(command, cwd=folder, env=environment) as process:
            wait_for_http(port)
            yield port, process

    async def join(self, http: aiohttp.ClientSession, person: int) -> Send:
        if person == 0:
            wanted = {"session_config_name": "identify", "num_participants": PEOPLE}
            session = await (await http.post("/api/sessions", json=wanted)).json()
            self._door = "/join/" + session["session_wide_url"].rpartition("/join/")[2]
        page = await (await http.get(self._door)).text()
        address = re.findall(r'data-socket-url="(/live[^"]*)"', page)[0]
        socket = await http.ws_connect(html.unescape(address))

        async def send(trial: int) -> None:
            await socket.send_json(answer(trial))
            assert (await socket.receive_json(timeout=120))["live_method_payload"][
                "stored"
            ] == trial

        return send

    def stored(self, folder: Path) -> int:
        return query(folder / "db.sqlite3", "SELECT count(*) FROM identify_answer")[0]


class PsiTurk:
    @contextmanager
    def start(self, folder: Path) -> Started:
        home = python_peer("PSITURK_VENV", "psiturk==3.3.1", "cryptography<37")
        example = next(home.glob("lib/*/site-packages/psiturk/example"))
        shutil.copytree(example / "templates", folder / "templates")
        port = free_port()
        (folder / "config.txt").write_text(
            f"[Server Parameters]\nhost = 127.0.0.1\nport = {port}\nthreads = auto\n"
            "secret_key = for a benchmark on loopback\n"
            "do_scheduler = false\nenable_dashboard = false\n",
            encoding="utf-8",
        )
        environment = bare_environment(folder) | {"PSITURK_GLOBAL_CONFIG_LOCATION": str(folder)}
        options: dict[str, Any] = {"cwd": folder, "env": environment}
        # Importing it once makes its tables, over which its workers would otherwise collide.
        subprocess.run(
            [home / "bin/python", "-c", "import psiturk.experiment"], check=True, **options
        )
        with running(
            [home / "bin/python", "-m", "psiturk.experiment_server"], **options
        ) as process:
            wait_for_http(port)
            yield port, process

    async def join(self, http: aiohttp.ClientSession, person: int) -> Send:
        who = {"workerId": f"w{person}", "assignmentId": "a", "hitId": "h", "mode": "debug"}
        await (await http.get("/exp", params=who)).read()
        so_far: list[str] = []  # psiTurk's page uploads all of a person's trials every time

        async def send(trial: int) -> None:
            so_far.append(json.dumps({"current_trial": trial, "trialdata": answer(trial)}))
            body = f'{{"currenttrial": {trial + 1}, "data": [{",".join(so_far)}]}}'
            headers = {"Content-Type": "application/json"}
            async with http.put(f"/sync/w{person}:a", data=body, headers=headers) as reply:
                assert (await reply.json())["status"] == "user data saved"

        return send

    def stored(self, folder: Path) -> int:
        uploads = query(folder / "participants.db", "SELECT datastring FROM assignments")
        return sum(len(json.loads(upload)["data"]) for upload in uploads if upload)


async def load(product: Product, port: int, leader: int) -> dict[str, float]:
    waits: list[float] = []
    failures = 0

    async def take_part(send: Send) -> None:
        nonlocal failures
        for trial in range(TRIALS):
            sent = time.perf_counter()
            try:
                await send(trial)
            except AssertionError, KeyError, aiohttp.ClientError:
                failures += 1
            else:
                waits.append(time.perf_counter() - sent)

    async with aiohttp.ClientSession(
        f"http://127.0.0.1:{port}",
        connector=aiohttp.TCPConnector(limit=0),
        cookie_jar=aiohttp.DummyCookieJar(),
    ) as http:
        people = [await product.join(http, person) for person in range(PEOPLE)]
        began = time.perf_counter()
        await asyncio.gather(*map(take_part, people))
        return {
            "per_second": len(waits) / (time.perf_counter() - began),
            "p99_ms": 1000 * statistics.quantiles(waits, n=100)[98],
            "memory_mb": group_memory_mb(leader),
            "acknowledged": len(waits),
            "failed": failures,
        }


def measure(product: Product) -> dict[str, float]:
    # In the working folder, as a temporary one may be in memory, where a flush costs nothing.
    with tempfile.TemporaryDirectory(prefix=".benchmark-", dir=".") as scratch:
        folder = Path(scratch).resolve()
        with product.start(folder) as (port, process):
            figures = asyncio.run(load(product, port, process.pid))
        return figures | {"stored": product.stored(folder)}


def main() -> None:
    products: dict[str, Product] = {"refexp": Refexp(), "otree": OTree(), "psiturk": PsiTurk()}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="medians are over these")
    parser.add_argument("--alone", action="store_true", help="leave out the peers")
    options = parser.parse_args()
    rounds: dict[str, list[dict[str, float]]] = {}
    for _ in range(options.rounds):
        for name in ["refexp"] if options.alone else products:
            rounds.setdefault(name, []).append(figures := measure(products[name]))
            print(
                f"{name:8}", *(f"{key} {value:.0f}" for key, value in figures.items()), flush=True
            )
    medians = {
        name: {key: round(statistics.median(one[key] for one in runs), 1) for key in runs[0]}
        for name, runs in rounds.items()
    }
    ratios = {
        label: round(medians["refexp"]["per_second"] / medians[peer]["per_second"], 2)
        for label, peer in (("ratio", "otree"), ("ratio_psiturk", "psiturk"))
        if peer in medians
    }
    print(json.dumps(ratios | medians))


if __name__ == "__main__":
    main()
