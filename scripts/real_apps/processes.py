"""Runs commands and servers, and waits for conditions."""

import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

Command = Sequence[str | Path]

START_S = 180
STOP_S = 15


class SetupError(Exception):
    """An application could not be installed, started or asked. It says nothing about Porthole."""


def run(command: Command, *, cwd: Path | None = None, env: Mapping[str, str] = {}) -> str:
    done = subprocess.run(
        command, cwd=cwd, env={**os.environ, **env}, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    if done.returncode != 0:
        raise SetupError(f"{command[0]} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


def eventually(holds: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not holds():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.1)
    return True


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def server(command: Command, folder: Path, ready: Callable[[], bool], env: Mapping[str, str] = {}) -> Iterator[None]:
    """A server in a process group of its own, so that its workers end with it. `folder` is also its home."""
    log = folder / f"{Path(command[0]).name}.log"
    with log.open("wb") as output:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env={**os.environ, "HOME": str(folder), **env},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        if not eventually(lambda: process.poll() is not None or ready(), START_S) or process.poll() is not None:
            raise SetupError(f"{command[0]} did not start:\n{log.read_text()[-2000:]}")
        yield
    finally:
        for ending in (signal.SIGTERM, signal.SIGKILL):
            with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                os.killpg(process.pid, ending)
                process.wait(STOP_S)
                break
