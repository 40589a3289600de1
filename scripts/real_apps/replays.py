"""Saves a flow in a real application, and tries it live, offline, exported, and with the application broken."""

import json
import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from .agent import PASSWORD, Agent, Porthole
from .app import Flow
from .installs import ROOT

EXPORTED_RUNS = 3
BUTTONS = "[...document.querySelectorAll('button, input')].filter(it => (it.value || it.textContent).trim() == NAME)"
RENAME = f"for (const it of {BUTTONS}) it.localName == 'input' ? it.value = 'Add it' : it.textContent = 'Add it'"
THROW = f"for (const it of {BUTTONS}) it.addEventListener('click', () => null.total)"

#: What was tried, whether it held, and a figure or the output.
Finding = tuple[str, bool, str]


class Trial:
    def __init__(self, flow: Flow[Any], porthole: Porthole) -> None:
        self._flow, self._porthole, self._binary = flow, porthole, porthole.binary
        app = flow.app
        self._folder: Path = app.folder / "flows"
        self._sealed = {"AUTO_INSTALL": "off", "PROXY": "off", "STATE_DIR": str(self._folder / "state")}
        self._secret = {f"SECRET_{PASSWORD}": app.password, f"SECRET_{PASSWORD}_ORIGIN": app.url}
        self._live = self._sealed | self._secret | {"CREDENTIAL_INJECTION": "on", "TEST_ORIGINS": app.url}

    def findings(self, runs: int) -> Iterator[Finding]:
        if script := self._flow.demonstration:
            yield from self._shown_once(script, runs)
        self._save()
        live = [self._checked([self._binary, "replay", "flow.json"]) for _ in range(runs)]
        yield _tally("live", live)
        yield _tally("recorded", [self._checked([self._binary, "replay", "flow.json", "--record"])])
        size = (self._folder / "flow.recording.json").stat().st_size
        yield "recording under 1 MB", size < 1_000_000, f"{size // 1000} kB"
        self._flow.prepare()
        before = self._flow.found()
        done = self._run([self._binary, "replay", "flow.json", "--offline"], self._sealed)
        yield "offline", done.returncode == 0 and self._flow.found() == before, done.stdout.strip()
        exported = self._exported()
        yield _tally("exported", exported)
        ratio = statistics.median(run[1] for run in live) / statistics.median(run[1] for run in exported)
        yield "live no slower than exported", ratio <= 1, f"{ratio:.2f} of its time"
        yield from self._broken()

    def _shown_once(self, script: Path, runs: int) -> Iterator[Finding]:
        app, tsx = self._flow.app, ROOT / "node_modules/tsx/dist/cli.mjs"
        self._folder.mkdir(exist_ok=True)
        file = self._folder / "shown.json"
        command: list[str | Path] = ["node", tsx, script, self._binary, app.url, app.password, file]
        shown = self._checked(command, self._sealed | self._secret)
        yield _tally("done by a person", [shown])
        if shown[0]:
            yield "its file lacks the password", app.password not in file.read_text(), ""
            yield _tally("theirs, replayed", [self._checked([self._binary, "replay", file]) for _ in range(runs)])

    def _save(self) -> None:
        app, state = self._flow.app, self._folder / "state"
        self._flow.prepare()
        with closing(Agent(self._porthole, app.url, app.password, state, PACKS="workflows")) as agent:
            app.sign_in(agent)
            self._flow.act(agent)
            agent("save_workflow", name="flow")
        shutil.copy(state / "workflows/flow.json", self._folder)

    def _exported(self) -> list[tuple[bool, float, str]]:
        self._run([self._binary, "export", "flow.json"], self._sealed)
        browser = os.environ.get("PORTHOLE_CHROMIUM_PATH") or shutil.which("chromium") or shutil.which("google-chrome")
        config = {"use": {"launchOptions": {"executablePath": browser}}}
        (self._folder / "playwright.config.mjs").write_text(f"export default {json.dumps(config)};")
        runner: list[str | Path] = ["node", ROOT / "node_modules/@playwright/test/cli.js", "test", "--reporter=list"]
        return [self._checked(runner) for _ in range(EXPORTED_RUNS)]

    def _broken(self) -> Iterator[Finding]:
        steps = json.loads((self._folder / "flow.json").read_text())["steps"]
        adding = next(at for at, step in enumerate(steps, 1) if self._flow.button in json.dumps(step.get("location")))
        ways = [("a renamed button", RENAME, "Add it"), ("a 500", "", "500"), ("a thrown error", THROW, "TypeError")]
        for way, script, cause in ways:
            self._flow.prepare()
            self._flow.run_script(script.replace("NAME", json.dumps(self._flow.button)))
            self._flow.fail_writes(fails=not script)
            done = self._run([self._binary, "replay", "flow.json"], self._live)
            holds = done.returncode == 1 and f"at step {adding} of" in done.stdout and cause in done.stdout
            yield f"{way} fails its step", holds, done.stdout.strip() if self._porthole.verbose or not holds else ""
        self._flow.run_script(RENAME.replace("NAME", json.dumps(self._flow.button)))
        yield _tally("repaired", [self._checked([self._binary, "replay", "flow.json", "--repair", "--write"])])

    def _checked(self, command: list[str | Path], settings: dict[str, str] | None = None) -> tuple[bool, float, str]:
        """Whether it passed and the application then holds what was wanted, its seconds, and its output."""
        self._flow.prepare()
        started = time.monotonic()
        done = self._run(command, settings or self._live)
        seconds, found = time.monotonic() - started, self._flow.found()
        return done.returncode == 0 and found == self._flow.wanted, seconds, f"{done.stdout}{done.stderr}found {found}"

    def _run(self, command: list[str | Path], settings: dict[str, str]) -> subprocess.CompletedProcess[str]:
        env = os.environ | {f"PORTHOLE_{name}": value for name, value in settings.items()}
        env["NODE_PATH"] = str(ROOT / "node_modules")
        return subprocess.run(
            command, cwd=self._folder, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )


def _tally(what: str, runs: list[tuple[bool, float, str]]) -> Finding:
    failures = [output for passed, _, output in runs if not passed]
    figure = f"{len(runs) - len(failures)} of {len(runs)}, median {statistics.median(run[1] for run in runs):.1f} s"
    return what, not failures, "\n".join([figure, *failures[:2]])
