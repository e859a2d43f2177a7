"""Runs `serac serve`, and calls its API with every reply held to the OpenAPI file.

with Service(tmp_path / "service", "-c", job.write_config()) as service:
    service.api.post("replications/job/start")
    service.api.wait_for_state("job", "complete")
"""

import json
import os
import subprocess
import time
from contextlib import contextmanager

import requests

from . import openapi, program
from .environment import SERAC, wait_until

TOKEN = "first-admin-token"
_HANG_SECONDS = 120


class Client:
    """A path is relative to /api/v1 unless it starts with a slash. Other keywords are the query."""

    def __init__(self, url, token, certificate=None):
        self.url = url
        self.token = token
        self.certificate = certificate

    def with_token(self, token):
        return Client(self.url, token, self.certificate)

    def send(self, method, path, headers=None, **options):
        """The bare reply, unchecked."""
        bearer = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        return requests.request(
            method,
            self.url + path,
            headers=bearer | (headers or {}),
            verify=str(self.certificate) if self.certificate else True,
            timeout=_HANG_SECONDS,
            **options,
        )

    def call(self, method, path, body=None, *, expect=None, headers=None, **query):
        """The reply's body. It must be a success, or have the status that `expect` gives."""
        path = path if path.startswith("/") else f"/api/v1/{path}"
        reply = self.send(method, path, headers=headers, json=body, params=query)
        assert reply.status_code == expect if expect else reply.ok, f"{method} {path} {reply.text}"
        return openapi.checked_body(openapi.find(method, path), reply)

    def get(self, path, **options):
        return self.call("GET", path, **options)

    def post(self, path, body=None, **options):
        return self.call("POST", path, body, **options)

    def put(self, path, body, **options):
        return self.call("PUT", path, body, **options)

    def patch(self, path, body, **options):
        return self.call("PATCH", path, body, **options)

    def delete(self, path, **options):
        return self.call("DELETE", path, **options)

    def items(self, path, **query):
        return self.get(path, **query)["items"]

    def status(self, job, kind="replications"):
        return self.get(f"{kind}/{job}")["status"]

    def wait_for(self, path, condition, **query):
        """The first reply that meets the condition."""
        deadline = time.monotonic() + _HANG_SECONDS
        while not condition(reply := self.get(path, **query)):
            assert time.monotonic() < deadline, f"gave up waiting on {path}: {reply}"
            time.sleep(0.05)
        return reply

    def wait_for_state(self, job, state, kind="replications"):
        def has_arrived(reply):
            assert state == "failed" or reply["status"]["state"] != "failed", reply["status"]
            return reply["status"]["state"] == state

        return self.wait_for(f"{kind}/{job}", has_arrived)["status"]

    @contextmanager
    def events(self):
        """Subscribes, and gives an iterator of each event's name and data."""
        with self.send("GET", "/api/v1/events", stream=True) as reply:
            assert (reply.status_code, reply.headers["Content-Type"]) == (200, "text/event-stream")
            lines = reply.iter_lines(decode_unicode=True)
            next(lines)  # The opening comment.
            yield _read_events(lines)


def _read_events(lines):
    deadline = time.monotonic() + _HANG_SECONDS
    name = None
    for line in lines:
        assert time.monotonic() < deadline, "gave up waiting for an event"
        field, _, value = line.partition(": ")
        if field == "event":
            name = value
        elif field == "data":
            yield name, openapi.checked_event(name, value)


class Service:
    """Keeps its state and output in `folder`. It can be started again after `stop` or `kill`."""

    def __init__(self, folder, *flags, state=None, env=None, certificate=None, descriptors=None):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.flags = flags
        self.state = state or folder / "state"
        self.env = {"SERAC_TOKEN": TOKEN} | (env or {})
        self.certificate = certificate
        self.descriptors = descriptors
        self.process = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()

    def launch(self):
        """Starts the process without waiting for it to listen, which a standby does not."""
        command = [SERAC, "serve", "--listen", "127.0.0.1:0", "--state", self.state, *self.flags]
        if self.descriptors:
            # The hard limit too, since serac raises its soft limit to that.
            command = ["sh", "-c", f'ulimit -n {self.descriptors} && exec "$@"', "sh", *command]
        self._spawn(command, os.environ | self.env)

    def _spawn(self, command, env=None):
        with (self.folder / "stdout").open("w") as out, (self.folder / "log").open("w") as log:
            self.process = subprocess.Popen([*map(str, command)], env=env, stdout=out, stderr=log)

    def start(self):
        self.launch()
        try:
            self.wait_until_listening()
        except BaseException:
            self.kill()
            raise
        return self

    def wait_until_listening(self):
        self.url = self.wait_for_log("listening")["url"]
        self.api = Client(self.url, self.env["SERAC_TOKEN"], self.certificate)

    def wait_for_log(self, start_of_message):
        def found():
            assert self.process.poll() is None, self.output
            return [each for each in self.log if each["message"].startswith(start_of_message)]

        wait_until(found, f"the service logs '{start_of_message}'")
        return found()[0]

    def wait_for_exit(self):
        return self.process.wait(_HANG_SECONDS)

    def stop(self):
        """Asks it to shut down, and returns its exit code."""
        self.process.terminate()
        return self.wait_for_exit()

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def command(self, *arguments, **options):
        """Runs a client command, such as `apply`, against this service."""
        env = {"SERAC_TOKEN": self.api.token} | options.pop("env", {})
        return program.run(*arguments, "--server", self.url, env=env, **options)

    @property
    def log(self):
        """The entries since the last start. A line that is still being written is left out."""
        return [json.loads(line) for line in (self.folder / "log").read_text().split("\n")[:-1]]

    @property
    def output(self):
        return (self.folder / "stdout").read_text() + (self.folder / "log").read_text()
