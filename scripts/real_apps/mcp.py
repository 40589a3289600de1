"""An MCP client on a server's standard input and output."""

import json
import os
import queue
import subprocess
import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

Json = dict[str, Any]

LONGEST_CALL_S = 180
STOP_S = 15


class ServerError(Exception):
    """The server exited, hung, or answered with a protocol error."""


class Client:
    def __init__(self, binary: Path, env: Mapping[str, str], allows: Callable[[str], bool]) -> None:
        """`allows` stands for the person, and is given each prompt's message."""
        self._allows = allows
        self._last_id = 0
        self._inbox: queue.Queue[str] = queue.Queue()
        self._process = subprocess.Popen(
            [binary], env={**os.environ, **env}, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
        )
        threading.Thread(target=self._listen, daemon=True).start()
        self.request(
            "initialize",
            protocolVersion="2025-11-25",
            capabilities={"elicitation": {"form": {}}},
            clientInfo={"name": "apps", "version": "1"},
        )
        self._send(method="notifications/initialized")

    def request(self, method: str, **params: object) -> Json:
        self._last_id += 1
        self._send(id=self._last_id, method=method, params=params)
        while True:
            message = self._receive()
            if message.get("method") == "elicitation/create":
                no, yes = message["params"]["requestedSchema"]["properties"]["decision"]["enum"]
                decision = yes if self._allows(message["params"]["message"]) else no
                self._send(id=message["id"], result={"action": "accept", "content": {"decision": decision}})
            elif "error" in message:
                raise ServerError(str(message["error"]))
            elif "result" in message:
                return dict(message["result"])

    def close(self) -> None:
        assert self._process.stdin
        self._process.stdin.close()
        try:
            self._process.wait(STOP_S)
        except subprocess.TimeoutExpired:
            self._process.kill()

    def _send(self, **message: object) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self._process.stdin, flush=True)

    def _receive(self) -> Json:
        try:
            line = self._inbox.get(timeout=LONGEST_CALL_S)
        except queue.Empty:
            raise ServerError(f"no answer within {LONGEST_CALL_S} s") from None
        if not line:
            raise ServerError("the server exited")
        return dict(json.loads(line))

    def _listen(self) -> None:
        for line in self._process.stdout or []:
            self._inbox.put(line)
        self._inbox.put("")
