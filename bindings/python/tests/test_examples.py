"""Runs the examples of both bindings as they are, with each provider's SDK pointed at a mock on loopback."""

import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import asf
import pytest
from conftest import REPOSITORY

TASK = "scan this repo for hardcoded secrets"
ARGUMENTS = {"path": "."}


def reply(path, tools):
    """A call of the first tool, in the shape of the API that `path` belongs to."""
    if path.endswith("/messages"):
        call = {"type": "tool_use", "id": "1", "name": tools[0]["name"], "input": ARGUMENTS}
        return {"type": "message", "role": "assistant", "content": [call], "stop_reason": "tool_use"}
    if path.endswith("/chat/completions"):
        function = {"name": tools[0]["function"]["name"], "arguments": json.dumps(ARGUMENTS)}
        message = {"role": "assistant", "tool_calls": [{"id": "1", "type": "function", "function": function}]}
        return {"choices": [{"index": 0, "message": message, "finish_reason": "tool_calls"}]}
    call = {"name": tools[0]["functionDeclarations"][0]["name"], "args": ARGUMENTS}
    return {"candidates": [{"content": {"role": "model", "parts": [{"functionCall": call}]}}]}


class Provider(BaseHTTPRequestHandler):
    def do_POST(self):
        tools = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["tools"]
        self.server.received.append(tools)
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply(self.path, tools)).encode())


@pytest.fixture
def mock():
    with HTTPServer(("127.0.0.1", 0), Provider) as server:
        server.received = []
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("provider", ["anthropic", "openai", "gemini"])
@pytest.mark.parametrize(
    ("interpreter", "example"),
    [(sys.executable, "python/examples/with_{}.py"), (shutil.which("node"), "node/examples/{}.js")],
    ids=["python", "node"],
)
def test_an_sdk_sends_the_routed_tools_and_the_call_maps_back(interpreter, example, provider, mock, starter, home):
    url = f"http://127.0.0.1:{mock.server_port}"
    environment = home | {f"{name}_BASE_URL": url for name in ("ANTHROPIC", "OPENAI", "GOOGLE_GEMINI")}
    environment[f"{provider.upper()}_API_KEY"] = "made-up"
    command = [interpreter, REPOSITORY / "bindings" / example.format(provider), starter, TASK]
    skill, arguments = subprocess.check_output(command, env=environment, text=True).split(maxsplit=1)

    bundle = asf.Router(starter).find(TASK)
    assert mock.received == [getattr(bundle, f"to_{provider}")()]
    assert (skill, json.loads(arguments)) == (bundle.entries[0]["id"], ARGUMENTS)


@pytest.mark.skipif("HF_HOME" not in os.environ, reason="downloads a model; set HF_HOME to a folder for it")
def test_the_cross_encoder_finds_what_words_alone_miss(tmp_path):
    skills = {"tyres": "Change a flat tyre on a car", "listings": "Find a flat to rent, or change a flat search"}
    asf.build_index([{"id": key, "description": text} for key, text in skills.items()], index_dir=tmp_path)
    task = "the wheel of my vehicle went flat"
    assert asf.Router(tmp_path).find(task).ranking[0]["id"] == "listings"
    command = [sys.executable, REPOSITORY / "bindings/python/examples/cross_encoder.py", tmp_path, task]
    assert subprocess.check_output(command, text=True).split()[1::2] == ["tyres", "listings"]
