"""An OpenAI-compatible server on loopback, whose answers a test scripts."""

import json
import math
import re
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

M, F, A, Q = LABELS = ("misrepresentation", "fabrication", "false_attribution", "incorrect_quantities")
DROP = (0, None)


def completion(content, finish_reason="stop", chance=None, prompt_tokens=100, **message):
    """With `chance`, each yes or no has that probability, and the other word has the rest."""
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish_reason}
    if chance:
        other = {"yes": "no", "no": "yes"}
        steps = [
            {
                "token": token,
                "logprob": math.log(chance),
                "top_logprobs": [{"token": other.get(token.lower(), "x"), "logprob": math.log(1 - chance)}],
            }
            for token in re.findall(r"\w+|\W", content)
        ]
        choice["logprobs"] = {"content": steps}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": prompt_tokens, "completion_tokens": 10}}


def error(status, message, headers=None, **details):
    return status, {"error": {"message": message, **details}}, headers or {}


def asked(request):
    """The labels that the last message describes."""
    return re.findall(r"^(\w+): ", request["messages"][-1]["content"].rpartition("</")[2], re.MULTILINE)


def judged(request):
    """The text in the last fence."""
    return re.findall(r"<(\w+-\w+)>\n(.*?)\n</\1>", request["messages"][-1]["content"], re.DOTALL)[-1][1]


def answering(applies, **options):
    """A script that says yes where `applies(request, label)`, in the form that the request asks for."""

    def script(request):
        words = {label: "yes" if applies(request, label) else "no" for label in asked(request)}
        if "JSON" not in request["messages"][-1]["content"]:
            return completion(*words.values(), **options)
        verdicts = {label: {"verdict": word, "evidence": [label, "invented"]} for label, word in words.items()}
        return completion(json.dumps(verdicts), **options)

    return script


always_yes = answering(lambda request, label: True)
by_name = answering(lambda request, label: label in judged(request))
"""A label applies to a text that has its name in it."""


class LlmServer(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, script=always_yes, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script = script
        self.requests, self.keys = [], set()
        self.files, self.batches = {}, {}
        self.batches_may_end = True
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        pass  # Tests kill their clients.

    def answer(self, request):
        self.requests.append(request)
        return self.script(request)

    def store(self, lines):
        self.files[name := f"file-{len(self.files)}"] = "".join(lines)
        return name

    def start_batch(self, upload):
        results = {True: [], False: []}
        for line in map(json.loads, reversed(self.files[upload].splitlines())):
            status, body, *_ = self.answer(line["body"])
            result = {"custom_id": line["custom_id"], "response": {"status_code": status, "body": body}}
            results[status == 200] += [json.dumps(result) + "\n"] * bool(status)
        files = {"output_file_id": self.store(results[True]), "error_file_id": self.store(results[False])}
        name = f"batch-{len(self.batches)}"
        self.batches[name] = {"id": name, "input_file_id": upload, **files}
        return self.batches[name]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def do_POST(self):
        self.server.keys.add(self.headers["Authorization"])
        content = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path == "/v1/chat/completions":
            self._send(*self.server.answer(json.loads(content)))
        elif self.path == "/v1/files":
            lines = [line.decode() + "\n" for line in content.split(b"\n") if line.startswith(b"{")]
            self._send(200, {"id": self.server.store(json.dumps(json.loads(line)) + "\n" for line in lines)})
        elif self.path == "/v1/batches":
            self._send(200, self.server.start_batch(json.loads(content)["input_file_id"]))
        else:
            self._send(*error(404, "no such path"))

    def do_GET(self):
        match self.path.partition("?")[0].split("/")[2:]:
            case ["batches"]:
                self._send(200, {"data": list(self.server.batches.values()), "has_more": False})
            case ["batches", name]:
                status = "completed" if self.server.batches_may_end else "in_progress"
                self._send(200, self.server.batches[name] | {"status": status})
            case ["files", name, "content"]:
                self._send(200, self.server.files[name])

    def _send(self, status, body, headers=None):
        if not status:
            self.close_connection = True
            return
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(content),
            **(headers or {}),
        }.items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(OSError):
            self.wfile.write(content)

    def log_message(self, *_):
        pass
