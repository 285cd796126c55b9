"""The protocol, the cache and the key, against a scripted server on loopback."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from refexp.errors import InputError
from refexp.experiment import Asking
from refexp.experiment.llm import protocol
from refexp.experiment.llm.calls import Call, CallsNeededError, replies_to
from refexp.experiment.settings.studyfile import parse_model
from support.chat import ChatServer, completion, failure, words_in

KEY = "sk-not-a-real-key-123"


@pytest.fixture
def ask(chat, tmp_path):
    def ask(*texts, announce=len, model=None, **options):
        calls = [Call(model or chat.model(), text, None) for text in texts]
        return replies_to(calls, {}, tmp_path, Asking(announce, **options))

    return ask


def test_calls_are_counted_first_and_made_once(chat, ask, tmp_path):
    chat.reply, heard = lambda request: words_in(request).upper(), []

    def announce(sentence):
        heard.append((sentence, len(chat.requests)))

    assert [one.text for one in ask("a", "b", "a", announce=announce)] == ["A", "B", "A"]
    assert [one.text for one in ask("b", "c", announce=announce)] == ["B", "C"]
    ask("a", "c", announce=announce)
    assert [(words[:9], sent) for words, sent in heard] == [("2 call(s)", 0), ("1 call(s)", 2)]
    with pytest.raises(CallsNeededError):
        replies_to([Call(chat.model(), "d", None)], {}, tmp_path, None)
    with pytest.raises(CallsNeededError):
        ask("d", "e", most=1)
    assert len(chat.requests) == 3
    with ChatServer(lambda _: "other") as other:  # the same name at another server
        assert ask("a", model=other.model())[0].text == "other"


def test_calls_run_side_by_side_and_two_runs_pay_once(chat, ask):
    together = threading.Barrier(4, timeout=20)
    chat.reply = lambda _: str(together.wait())
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda _: ask(*"abcdefgh", concurrency=4), range(2))
    assert first == second and len(chat.requests) == 8


def test_a_run_that_fails_or_is_interrupted_keeps_what_it_paid_for(chat, ask):
    texts = [str(number) for number in range(30)]
    chat.reply = lambda request: failure(400) if words_in(request) == "9" else "fine"
    with pytest.raises(InputError, match=r"answered 400.*\n.*a rerun goes on"):
        ask(*texts, concurrency=2)

    def interrupt(*_):
        raise KeyboardInterrupt

    chat.reply, chat.delay_s = lambda _: "fine", 0.05
    with pytest.raises(KeyboardInterrupt):
        ask(*texts, *"abcdefghijklmnopqrstuvwxyz", concurrency=2, progress=interrupt)
    assert len(chat.requests) < 50
    ask(*texts, *"abcdefghijklmnopqrstuvwxyz")
    assert len(chat.requests) == 30 + 26 + 1


def test_a_rate_limit_is_waited_out_and_a_time_out_tried_again(chat, ask, monkeypatch):
    monkeypatch.setattr(protocol, "TIMEOUT_S", 1)
    times = []

    def reply(_):
        times.append(time.monotonic())
        time.sleep(1.5 * (len(times) == 2))
        return failure(429, {"Retry-After": "1"}) if len(times) == 1 else f"try {len(times)}"

    chat.reply = reply
    assert ask("a")[0].text == "try 3" and times[1] - times[0] >= 1


@pytest.mark.parametrize(
    ("reply", "answer", "ending"),
    [
        (completion("the re", "length"), "", "cut_off"),
        (completion(None, refusal="I cannot."), "", "refused"),
        (completion("the", "content_filter"), "", "refused"),
        (failure(400, code="content_policy_violation"), "", "refused"),
        (completion(None), "", ""),
        (completion("the \ud83d", "length"), "", "cut_off"),
        (completion("<think>1, 2</think>\n the cup"), "the cup", ""),
        (completion([{"type": "thinking"}, {"type": "text", "text": "the cup"}]), "the cup", ""),
    ],
)
def test_replies_that_are_no_plain_text(chat, ask, reply, answer, ending):
    chat.reply = lambda _: reply
    for _ in range(2):
        assert [(one.answer, one.ending) for one in ask("a")] == [(answer, ending)]
    assert len(chat.requests) == 1


def test_a_model_with_a_fixed_temperature_is_asked_without_one(chat, ask):
    chat.reply = lambda one: failure(400, param="temperature") if "temperature" in one else "yes"
    assert [one.text for one in ask("a", "b", concurrency=1)] == ["yes", "yes"]
    assert [one.get("temperature") for one in chat.requests] == [0, None, None]


@pytest.mark.parametrize("known", ["max_tokens", "max_completion_tokens", None])
def test_a_reply_is_limited_in_whichever_way_the_server_knows(chat, ask, known):
    def limits(request):
        return {name: most for name, most in request.items() if name.endswith("tokens")}

    unknown = failure(400, message="That limit of tokens is not supported.")
    chat.reply = lambda one: unknown if limits(one).keys() - {known} else "yes"
    assert ask("a")[0].text == "yes"
    assert limits(chat.requests[-1]) == ({known: 16_000} if known else {})


def test_what_is_no_completion_is_named_and_not_kept_and_no_redirect_is_followed(chat, ask):
    chat.reply = lambda _: (200, {"choices": []})
    with pytest.raises(InputError, match="sent no chat completion"):
        ask("a")
    with ChatServer() as other:
        chat.reply = lambda _: failure(307, {"Location": f"{other.address}/chat/completions"})
        with pytest.raises(InputError, match="answered 307"):
            ask("a")
    assert not other.requests
    with pytest.raises(InputError, match="usually ends in /v1"):
        ask("a", model=chat.model(address=chat.address.removesuffix("/v1")))


def test_only_our_key_is_sent_and_it_reaches_no_file_or_message(chat, ask, tmp_path, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY"):
        monkeypatch.setenv(name, "someone-elses")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway-Key: someone-elses")
    monkeypatch.delenv("REFEXP_API_KEY", raising=False)
    ask("without")
    monkeypatch.setenv("REFEXP_API_KEY", KEY)
    monkeypatch.setenv("REFEXP_API_ADDRESS", chat.address)
    chat.reply = lambda _: f"your key is {KEY}"
    ask("with")
    assert chat.headers[1]["Authorization"] == f"Bearer {KEY}"
    assert "someone-elses" not in "".join(map(str, chat.headers))
    assert not [file for file in tmp_path.rglob("*.json") if KEY in file.read_text("utf-8")]
    chat.reply = lambda _: failure(401, message=f"{KEY} is wrong")
    with pytest.raises(InputError, match=r"\[key\] is wrong.*REFEXP_API_KEY"):
        ask("again")


def test_the_key_goes_only_to_the_server_that_its_owner_named(chat, ask, monkeypatch):
    monkeypatch.setenv("REFEXP_API_KEY", KEY)
    monkeypatch.delenv("REFEXP_API_ADDRESS", raising=False)
    ask("no server is named")
    with ChatServer() as own:
        monkeypatch.setenv("REFEXP_API_ADDRESS", f"{own.address}/")
        ask("named", model=own.model())
        chat.reply = lambda _: failure(401)
        with pytest.raises(InputError, match="REFEXP_API_ADDRESS"):
            ask("another server")
    assert [one["Authorization"] for one in own.headers] == [f"Bearer {KEY}"]
    assert [one["Authorization"] for one in chat.headers] == [None, None]
    monkeypatch.setenv("REFEXP_API_ADDRESS", "127.0.0.1")
    with pytest.raises(InputError, match="must start with http"):
        ask("again")


@pytest.mark.parametrize(
    "address",
    ["http://me:hidden@127.0.0.1/v1", "http://127.0.0.1/v1?key=hidden", "127.0.0.1", "file:///v1"],
)
def test_an_address_holds_no_key(address):
    with pytest.raises(InputError, match="address") as raised:
        parse_model({"address": address, "model": "m"})
    assert "hidden" not in str(raised.value)
