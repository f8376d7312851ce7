"""Drives `turnwright serve`, and reads the processor time that it spends."""

import ctypes
import json
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Job = Callable[["Server"], object]


class Server:
    def __init__(self, turnwright: Path, source: Path) -> None:
        command = [turnwright, "serve", source]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")
        self.clock = ctypes.c_int()
        ctypes.CDLL(None).clock_getcpuclockid(self.process.pid, ctypes.byref(self.clock))

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.communicate()

    def call(self, method: str, player: str | None = None, **params: object) -> Any:
        message = {"method": method, "params": params or None} | ({"player": player} if player else {})
        print(json.dumps(message), file=self.process.stdin, flush=True)
        reply = json.loads(self.process.stdout.readline() or '{"error": "the server has stopped"}')
        return reply["result"] if "result" in reply else sys.exit(f"{method}: {reply['error']}")

    def command(self, method: str, **params: object) -> int:
        """Sends a command, declines all that it offers, and gives the number of its prompts."""
        result, asked = self.call(method, **params), 0
        while result["prompts"]:
            result, asked = self.call("answer", prompt=result["prompts"][0]["id"], value=False), asked + 1
        return asked

    def seconds(self, job: Job) -> float:
        """The server's processor time for a job."""
        start = time.clock_gettime(self.clock.value)
        job(self)
        return time.clock_gettime(self.clock.value) - start

    def cost(self, job: Job, is_command: bool) -> float:
        """The time of a job, less that of one idle message. A command is then undone."""
        idle = self.seconds(lambda it: it.call("get", token=0, stat="hp"))
        seconds = self.seconds(job)
        if is_command:
            self.call("undo")
        return seconds - idle
