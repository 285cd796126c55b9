"""A server of the OpenAI chat protocol, on loopback. Its replies are scripted, not a model's."""

import base64
import io
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image

from refexp.experiment import ModelSettings


def completion(content, finish="stop", **more):
    message = {"role": "assistant", "content": content, **more}
    return 200, {"model": "scripted-1", "choices": [{"message": message, "finish_reason": finish}]}


def failure(status, headers=None, **error):
    return status, {"error": {"message": "no"} | error}, headers or {}


def words_in(request):
    content = request["messages"][-1]["content"]
    return content if isinstance(content, str) else content[-1]["text"]


def picture_in(request):
    kind, data = request["messages"][-1]["content"][0]["image_url"]["url"].split(",")
    assert kind == "data:image/jpeg;base64"
    return Image.open(io.BytesIO(base64.b64decode(data)))


class ChatServer(ThreadingHTTPServer):
    """`reply(request)` gives the content, or a `completion` or `failure`."""

    request_queue_size = 512

    def __init__(self, reply=lambda _: "the thing", delay_s=0):
        super().__init__(("127.0.0.1", 0), Handler)
        self.reply, self.delay_s, self.requests, self.headers = reply, delay_s, [], []
        self.address = f"http://127.0.0.1:{self.server_port}/v1"

    def model(self, **settings):
        return ModelSettings(**{"address": self.address, "model": "scripted"} | settings)

    def handle_error(self, *_):
        """A client that has timed out is gone."""

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.headers.append(self.headers)
        time.sleep(self.server.delay_s)
        reply = self.server.reply(request) if self.path == "/v1/chat/completions" else failure(404)
        status, body, *headers = completion(reply) if isinstance(reply, str) else reply
        data = json.dumps(body).encode()
        self.send_response(status)
        usual = {"Content-Type": "application/json", "Content-Length": len(data)}
        for name, value in (usual | dict(*headers)).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
