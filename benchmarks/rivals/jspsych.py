"""The same trials in jsPsych 8, with its preload plugin."""

import json
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from processes import free_port, node_peer, running, wait_for_http

PLUGINS = (
    "@jspsych/plugin-html-button-response",
    "@jspsych/plugin-preload",
    "@jspsych/plugin-audio-button-response",
)


@contextmanager
def serving_jspsych(
    materials: Path, trials: Sequence[Sequence[str]], width: str, sound: str = ""
) -> Iterator[str]:
    """Each of the `trials` lists its pictures, as paths in `materials`. With a `sound`, that is
    played in place of the phrase. Yields the address."""
    if not (materials / "lib").exists():
        (materials / "lib").symlink_to(node_peer("jspsych@8.3", *PLUGINS))
    shutil.copy(Path(__file__).with_suffix(".html"), materials)
    plan = json.dumps({"trials": trials, "width": width, "sound": sound})
    (materials / "plan.js").write_text(f"const plan = {plan};", encoding="utf-8")
    port = free_port()
    with running([sys.executable, "-m", "http.server", "--bind", "127.0.0.1", port], cwd=materials):
        wait_for_http(port)
        yield f"http://127.0.0.1:{port}/jspsych.html"
