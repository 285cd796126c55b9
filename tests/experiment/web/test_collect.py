"""What the server does with responses that no browser of ours would send, and with bad lines."""

import json
import socket
from contextlib import ExitStack

from hypothesis import given, settings
from hypothesis import strategies as st

from refexp.experiment import create_app
from refexp.experiment.tasks.responses import Response
from support.runs import newcomer
from support.studies import Visitor, request, responses_of, runs_of

IMPOSSIBLE = [
    *({"trial": trial} for trial in (-1, 7, 10**30, 1.5, "1", True, None)),
    *({"choice": choice} for choice in (-1, 7, 10**30, "0", [0], None)),
    *({"rt_ms": ms} for ms in (0, -1, 15_000.1, 1e308, float("nan"), float("inf"), "9", None)),
    *(
        {"path": path}
        for path in ("=cmd()", "1:..:0", "1:0:0\0", "\u0661:0:0", "1:0:0 " * 3500 + "1:0:0")
    ),
    {"reading_ms": 500},
    {"flags": ["seen"]},
    {"flags": ["invented"]},
    {"flags": ["hidden"] * 10},
    {"clock": "sundial"},
    {"pointer": "<b>"},
    {"click_x": 1.01},
    {"viewport_width": 2**40},
    {"outcome": "correct"},
    {"run_id": 2},
]
MALFORMED = [b"", b"{", b"[]", b"null", b"\xff\xfe", b'{"trial": 1}', b"[" * 4000, b'{"a":' * 800]
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    st.lists,
    max_leaves=3,
)


def begin_sending(port, path, body, content_type="application/json"):
    """Send a request without the last five bytes of its body."""
    connection = socket.create_connection(("127.0.0.1", port), timeout=60)
    head = f"POST {path} HTTP/1.1\r\nHost: here\r\nContent-Length: {len(body)}\r\n"
    connection.sendall(f"{head}Content-Type: {content_type}\r\n\r\n{body[:-5]}".encode())
    return connection


def test_bad_responses_are_refused_and_change_nothing(backend, new_server):
    server = new_server()
    visitor = Visitor(server).join()
    before, address = runs_of(server.study), f"{visitor.run}/responses"
    good = {"trial": 1, "choice": 0, "rt_ms": 900}

    for change in IMPOSSIBLE:
        assert request(server.port, "POST", address, json.dumps(good | change)).status == 422, (
            change
        )
    for body in MALFORMED:
        assert request(server.port, "POST", address, body).status == 422, body[:20]
    for token in ("0" * 32, visitor.token[:16], "1", "%00"):
        assert (
            request(server.port, "POST", f"/run/{token}/responses", json.dumps(good)).status == 404
        )
    assert request(server.port, "POST", address, json.dumps(good) + " " * 25_000).status == 413
    # A huge body is refused on its announced size, before any of it has been sent.
    assert request(server.port, "POST", address, headers={"Content-Length": 10**12}).status == 413
    assert request(server.port, "POST", "/", headers={"Content-Length": 10**12}).status == 413
    assert request(server.port, "GET", address).status == 405

    assert (runs_of(server.study), responses_of(server.study)) == (before, [[]])
    assert "Traceback" not in server.log.read_text(encoding="utf-8")
    assert request(server.port, "POST", address, json.dumps(good)).status == 200


def test_any_json_is_stored_or_refused(new_study):
    study = new_study()
    client, token = create_app(study).test_client(), newcomer(study).token

    @settings(max_examples=150)
    @given(st.dictionaries(st.sampled_from(list(Response.model_fields)), JSON_VALUES, max_size=2))
    def send(change):
        body = json.dumps({"trial": 1, "choice": 0, "rt_ms": 900} | change)
        assert client.post(f"/run/{token}/responses", data=body).status_code in (200, 422)

    send()


def test_stalled_bodies_hold_up_nobody_and_count_once_they_arrive(new_server):
    server = new_server()
    slow, body = Visitor(server).join(), json.dumps({"trial": 2, "choice": 0, "rt_ms": 900})
    with ExitStack() as stack:
        stalled = [
            stack.enter_context(begin_sending(server.port, path, body))
            for path in [f"{slow.run}/responses", "/"] * 100
        ]
        assert 'id="debrief"' in Visitor(server).join().finish().text
        assert responses_of(server.study)[0] == []
        stalled[0].sendall(body[-5:].encode())
        assert stalled[0].recv(12) == b"HTTP/1.1 200"
    assert [row["trial"] for row in responses_of(server.study)[0]] == [2]


def test_a_body_that_was_cut_off_is_not_taken_for_the_whole(new_study):
    study = new_study({"questions": [{"name": "age", "text": "Your age?"}]})
    client, run = create_app(study).test_client(), newcomer(study)

    def post(path, body, missing):
        # As granian presents a request whose connection closed early.
        environ = {"wsgi.input_terminated": True, "CONTENT_LENGTH": str(len(body))}
        return client.post(
            f"/run/{run.token}/{path}",
            data=body[: len(body) - missing],
            content_type="application/x-www-form-urlencoded",
            environ_overrides=environ,
        ).status_code

    for trial in range(7):
        body = json.dumps({"trial": trial, "choice": 0, "rt_ms": 900})
        assert [post("responses", body, missing) for missing in (1, 0)] == [400, 200]
    assert [post("answers", "age=42", missing) for missing in (1, 0)] == [400, 303]
    assert runs_of(study)[0].answers == {"age": "42"}
