"""One request of the OpenAI chat protocol. Only this module sees the key, or opens a connection."""

import json
import os
from collections import defaultdict
from typing import Any

import msgspec
import openai
from pydantic import HttpUrl, ValidationError

from ...errors import InputError
from .calls import Call, Reply

# Whoever can edit a study, as in its console, can name any address. So the key's owner says in
# the environment which server it is for.
KEY_VARIABLE, ADDRESS_VARIABLE = "REFEXP_API_KEY", "REFEXP_API_ADDRESS"
TIMEOUT_S = 300
RETRIES = 6  # the client waits as long as Retry-After says, or twice as long each time
MOST_TOKENS = 16_000  # room to reason, and an end to the bill of a model that loops
# Most servers know the first. One that refuses both has a lower limit of its own.
LIMITS = ("max_tokens", "max_completion_tokens")
MOST_REPLY_LENGTH, MOST_QUOTED = 1_000_000, 300
FILTERED = ("content_filter", "content_policy_violation")
SENT_HEADERS = ("host", "accept", "accept-encoding", "content-type", "content-length", "user-agent")
KEY_ADVICE = (
    f" The key is read from the environment variable {KEY_VARIABLE}, and is sent only to the "
    f"server whose address is in {ADDRESS_VARIABLE}."
)
ADVICE = {
    401: KEY_ADVICE,
    403: KEY_ADVICE,
    404: " Check the model's name, and the address, which usually ends in /v1.",
    429: " Try later, or with fewer calls at once.",
}


class _Part(msgspec.Struct):
    type: str = ""
    text: str = ""


class _Message(msgspec.Struct):
    content: str | list[_Part] | None = None
    refusal: str | None = None


class _Choice(msgspec.Struct):
    message: _Message | None = None
    finish_reason: str | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]
    model: str | None = None


class Connection:
    """Threads may share one."""

    def __init__(self) -> None:
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"{KEY_VARIABLE} holds a character that no key has.")
        try:
            address = os.environ.get(ADDRESS_VARIABLE, "").strip()
            self._key_is_for = _origin(address) if address else None
        except ValidationError:
            raise InputError(f"{ADDRESS_VARIABLE} must start with http:// or https://.") from None
        # A redirect would send the pictures to an address that nobody named.
        self._http = openai.DefaultHttpxClient(
            follow_redirects=False, event_hooks={"request": [self._set_headers]}
        )
        self._clients: dict[str, openai.OpenAI] = {}
        self._refused = defaultdict[tuple[str, str], set[str]](set)  # by address and model

    def close(self) -> None:
        self._http.close()

    def ask(self, call: Call, picture: str | None) -> Reply:
        address, model = call.model.address, call.model.model
        parts = [
            {"type": "image_url", "image_url": {"url": picture}},
            {"type": "text", "text": call.text},
        ]
        request: dict[str, Any] = {
            "model": model,
            "messages": [{"role": "user", "content": parts if picture else call.text}],
        }
        refused = self._refused[address, model]
        if "temperature" not in refused:
            request["temperature"] = 0
        if limit := next((name for name in LIMITS if name not in refused), None):
            request[limit] = MOST_TOKENS
        try:
            body = self._client(address).post("/chat/completions", cast_to=str, body=request)
        except openai.APIStatusError as error:
            said = self._without_key(error.response.text)
            if error.param == "temperature" and "temperature" in request:  # as reasoning models do
                refused.add("temperature")
                return self.ask(call, picture)
            if error.code in FILTERED:
                return Reply(model, call.text, "", "refused", said)
            if limit and error.status_code in (400, 422) and "tokens" in said:
                refused.add(limit)
                return self.ask(call, picture)
            advice = ADVICE.get(error.status_code, "")
            raise InputError(
                f"{address} answered {error.status_code}: {_quoted(said)}{advice}"
            ) from None
        except openai.APITimeoutError:
            raise InputError(f"{address} gave no reply within {TIMEOUT_S} s.") from None
        except openai.APIConnectionError:
            raise InputError(f"{address} cannot be reached. Is its server running?") from None
        return _read(call, self._without_key(body))

    def _client(self, address: str) -> openai.OpenAI:
        if address not in self._clients:
            self._clients[address] = openai.OpenAI(
                base_url=address,
                api_key="set with the headers",
                timeout=TIMEOUT_S,
                max_retries=RETRIES,
                http_client=self._http,
            )
        return self._clients[address]

    def _set_headers(self, request: Any) -> None:
        """The client adds what the environment holds for OpenAI, which is not this server's."""
        for name in set(request.headers).difference(SENT_HEADERS):
            del request.headers[name]
        if self._key and _origin(str(request.url)) == self._key_is_for:
            request.headers["Authorization"] = f"Bearer {self._key}"

    def _without_key(self, text: str) -> str:
        """Servers quote it in errors. A few letters, as for a local server, may be any word."""
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text


def _origin(address: str) -> tuple[str, str | None, int | None]:
    url = HttpUrl(address)
    return url.scheme, url.host, url.port


def _read(call: Call, body: str) -> Reply:
    try:
        # A reply that is cut inside an emoji ends in half of it, which is no text.
        whole = json.dumps(json.loads(body), ensure_ascii=False).encode(errors="replace")
        completion = msgspec.json.decode(whole, type=_Completion)
        choice = completion.choices[0]
    except ValueError, msgspec.DecodeError, IndexError, RecursionError:
        raise InputError(f"{call.model.address} sent no chat completion: {_quoted(body)}") from None
    message = choice.message or _Message()
    text = message.content or message.refusal or ""
    if isinstance(text, list):
        text = "".join(part.text for part in text if part.type == "text")
    ending = "cut_off" if choice.finish_reason == "length" or len(text) > MOST_REPLY_LENGTH else ""
    if message.refusal or choice.finish_reason in FILTERED:
        ending = "refused"
    model, text = (  # PostgreSQL cannot store a NUL
        one[:MOST_REPLY_LENGTH].replace("\0", " ")
        for one in (completion.model or call.model.model, text)
    )
    return Reply(model, call.text, text, ending, body)


def _quoted(text: str) -> str:
    return repr(" ".join(text.split())[:MOST_QUOTED])
