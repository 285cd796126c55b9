"""Child processes for the benchmarks: servers on loopback, and the peers' installations."""

import os
import re
import signal
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

INSTALLED = Path(__file__).resolve().parent / ".installed"
REFEXP = [sys.executable, "-m", "refexp"]


@contextmanager
def running(command: Sequence[object], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    """Run a command in a process group of its own, and end that group afterwards."""
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL} | options
    process = subprocess.Popen([*map(str, command)], start_new_session=True, **options)
    try:
        yield process
    finally:
        for ending in (signal.SIGTERM, signal.SIGKILL):
            with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                os.killpg(process.pid, ending)
                process.wait(2)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for_http(port: int, path: str = "/") -> None:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        try:
            opener.open(f"http://127.0.0.1:{port}{path}", timeout=30).close()
        except urllib.error.HTTPError:
            return
        except OSError:
            time.sleep(0.01)
        else:
            return
    raise TimeoutError(f"Nothing answers on port {port}.")


@contextmanager
def serving(study: Path) -> Iterator[tuple[int, subprocess.Popen[bytes]]]:
    """`refexp serve` with its default settings. Yields (port, process)."""
    port = free_port()
    with running([*REFEXP, "serve", study, "--port", port], cwd=study) as process:
        wait_for_http(port)
        yield port, process


def group_memory_mb(leader: int) -> float:
    """The proportional set size of a process group: shared pages are counted once."""
    total = 0
    for entry in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if os.getpgid(int(entry.name)) == leader:
                rollup = (entry / "smaps_rollup").read_text(encoding="ascii")
                total += sum(map(int, re.findall(r"^Pss:\s+(\d+)", rollup, re.M)))
    return total / 1024


def python_peer(variable: str, *requirements: str) -> Path:
    """The environment that `variable` names, or else one installed on first use."""
    folder = Path(os.environ.get(variable) or INSTALLED / variable.lower()).resolve()
    if not folder.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "--quiet", *requirements], check=True)
    return folder


def node_peer(*packages: str) -> Path:
    """The folder that NODE_MODULES names, or else one installed on first use."""
    folder = Path(os.environ.get("NODE_MODULES") or INSTALLED / "node_modules").resolve()
    if not all((folder / re.sub("(?<=.)@.*", "", name)).exists() for name in packages):
        install = ["npm", "install", "--silent", "--prefix", folder.parent, *packages]
        subprocess.run(install, check=True)
    return folder
