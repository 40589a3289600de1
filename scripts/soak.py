#!/usr/bin/env python3
"""Makes mixed calls to one server while killing its browsers, and fails on a hang, an orphan or growing memory.

Usage: scripts/soak.py [--binary FILE] [--calls N] [--seed N]. Needs `ps`, so Linux or macOS.
It browses only its own loopback site, and signals only descendants of the server that it started.
"""

from __future__ import annotations

import argparse
import collections
import contextlib
import http.server
import json
import os
import queue
import random
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from typing import Any, NamedTuple

Json = dict[str, Any]

LONGEST_CALL_S = 65
CALLS_PER_KILL = 100
CALLS_PER_SAMPLE = 20
# Node collects garbage late, so the driver's memory swings more than the server's.
ALLOWED_GROWTH_MB = {"server": 15, "driver": 60}


class Process(NamedTuple):
    id: int
    parent: int
    megabytes: float
    command: str


class Site(http.server.BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        rows = "".join(f"<tr><td>Item {n}<td><button onclick='this.append(1)'>Add {n}</button>" for n in range(20))
        script = "localStorage.token = crypto.randomUUID(); console.log(location); fetch('/data')"
        body = f"<title>Shop</title><input aria-label=Note><table>{rows}</table><script>{script}</script>".encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Set-Cookie", f"session={os.urandom(16).hex()}; HttpOnly")
        with contextlib.suppress(ConnectionError):
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


class Server:
    def __init__(self, binary: str, home: str) -> None:
        settings = {"ALLOW_ACTING": "1", "AUTO_INSTALL": "off", "PROXY": "off", "STATE_DIR": f"{home}/state"}
        settings |= {"DOWNLOAD_DIR": f"{home}/files", "MAX_ACTIONS": "1000000", "MAX_NAVIGATIONS": "1000000"}
        env = os.environ | {f"PORTHOLE_{name}": value for name, value in settings.items()} | {"TMPDIR": home}
        self.process = subprocess.Popen([binary], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=env)
        assert self.process.stdin and self.process.stdout
        self.input, output = self.process.stdin, self.process.stdout
        self.lines: queue.Queue[str] = queue.Queue()
        self.last_id = 0

        def listen() -> None:
            for line in output:
                self.lines.put(line)

        threading.Thread(target=listen, daemon=True).start()
        client = {"name": "soak", "version": "1"}
        self.request("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        self.send({"method": "notifications/initialized"})

    def send(self, message: Json) -> None:
        print(json.dumps({"jsonrpc": "2.0"} | message), file=self.input, flush=True)

    def request(self, method: str, params: Json) -> Json:
        self.last_id += 1
        self.send({"id": self.last_id, "method": method, "params": params})
        try:
            while (message := json.loads(self.lines.get(timeout=LONGEST_CALL_S))).get("id") != self.last_id:
                pass
        except queue.Empty:
            sys.exit(f"FAILED: no answer to {params}")
        return dict(message["result"])

    def call(self, tool: str, arguments: Json) -> str:
        """Returns "ok", or the refusal's reason or code. A timeout is printed in full."""
        result = self.request("tools/call", {"name": tool, "arguments": arguments})
        error = json.loads(result["content"][0]["text"].partition("\n")[0]).get("error", {})
        if error.get("code") == "TIMEOUT":
            print(tool, arguments, error, flush=True)
            return "TIMEOUT"
        return str(error.get("reason") or error.get("code", "ok"))

    def family(self) -> list[Process]:
        """The server, then its descendants, parents first."""
        everyone = living()
        found = [process for process in everyone if process.id == self.process.pid]
        for member in found:
            found.extend(process for process in everyone if process.parent == member.id)
        return found


def living() -> list[Process]:
    listing = subprocess.check_output(["ps", "-axww", "-o", "pid=,ppid=,rss=,stat=,args="], text=True, errors="replace")
    rows = [line.split(None, 4) for line in listing.splitlines()]
    return [Process(int(row[0]), int(row[1]), int(row[2]) / 1024, row[-1]) for row in rows if row[3][0] != "Z"]


def kill(server: Server, mark: str, delay_s: float) -> None:
    """Waits first, so that some kills land in the middle of a call."""
    time.sleep(delay_s)
    victims = [process for process in server.family()[1:] if mark in process.command]
    for victim in victims if mark == "--type=renderer" else victims[:1]:
        with contextlib.suppress(ProcessLookupError):
            os.kill(victim.id, signal.SIGKILL)


def any_call(dice: random.Random, origin: str) -> tuple[str, Json]:
    calls: list[tuple[str, Json]] = [
        ("navigate", {"url": f"{origin}/{dice.randrange(1000)}"}),
        ("get_page_view", {}),
        ("get_page_view", {"budget_tokens": 300}),
        ("get_text", {}),
        ("find_elements", {"query": f"Item {dice.randrange(20)}"}),
        ("scroll", {"action": dice.choice(["top", "end"])}),
        ("click", {"location": {"css": f"tr:nth-child({dice.randrange(1, 21)}) button"}}),
        ("type_text", {"location": {"name": "Note"}, "text": f"note {dice.random()}", "clear_first": True}),
        ("wait_for", {"condition": "text", "value": "Item 3"}),
        ("manage_tabs", {"action": "list"}),
        ("get_audit", {"limit": 5}),
    ]
    return ("manage_session", {"action": "close"}) if dice.random() < 0.005 else dice.choice(calls)


def soak(server: Server, origin: str, calls: int, dice: random.Random) -> tuple[list[str], set[tuple[int, str]]]:
    """Returns the faults, and every process that was seen."""
    faults: list[str] = []
    outcomes: collections.Counter[str] = collections.Counter()
    memory: dict[str, list[float]] = {"server": [], "driver": []}
    seen: set[tuple[int, str]] = set()
    kills, slowest, has_page = 0, 0.0, False
    for number in range(calls):
        tool, arguments = any_call(dice, origin) if has_page else ("navigate", {"url": origin})
        killer = None
        if dice.randrange(CALLS_PER_KILL) == 0:
            # A new driver would hide the old one's growth, so drivers die only before memory is compared.
            marks = ["--type=renderer", "profile"] + ["run-driver"] * (number < calls / 4)
            killer = threading.Thread(target=kill, args=(server, dice.choice(marks), dice.random() / 20))
            killer.start()
            kills += 1
        start = time.monotonic()
        outcome = server.call(tool, arguments)
        slowest = max(slowest, time.monotonic() - start)
        outcomes[outcome] += 1
        if outcome in ("TIMEOUT", "internal_error"):
            faults.append(f"call {number}, {tool}: {outcome}")
        has_page = outcome == "ok" and tool != "manage_session"
        if killer:
            killer.join()
        if number % CALLS_PER_SAMPLE == 0:
            family = server.family()
            seen |= {(process.id, process.command) for process in family}
            memory["server"].append(family[0].megabytes)
            memory["driver"].append(sum(it.megabytes for it in family if "run-driver" in it.command))
    print(f"{calls} calls, {kills} kills, slowest call {slowest:.1f} s, outcomes {dict(outcomes)}")
    if outcomes["ok"] < 0.9 * calls:
        faults.append("more than a tenth of the calls were refused")
    for name, samples in memory.items():
        quarters = [statistics.median(samples[len(samples) * n // 4 : len(samples) * (n + 1) // 4]) for n in range(4)]
        print(f"{name}: median MB by quarter {[round(quarter) for quarter in quarters]}")
        if quarters[3] - quarters[1] > ALLOWED_GROWTH_MB[name]:
            faults.append(f"the {name}'s memory grew")
    return faults, seen


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", default="target/debug/porthole")
    parser.add_argument("--calls", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if options.calls < 4 * CALLS_PER_SAMPLE:
        parser.error(f"--calls is at least {4 * CALLS_PER_SAMPLE}")
    site = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Site)
    threading.Thread(target=site.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory(dir="/tmp") as home:
        server = Server(options.binary, home)
        faults, seen = soak(server, f"http://127.0.0.1:{site.server_port}", options.calls, random.Random(options.seed))
        server.input.close()
        server.process.wait(LONGEST_CALL_S)
        deadline = time.monotonic() + 10
        while orphans := [it for it in living() if (it.id, it.command) in seen or home in it.command]:
            if time.monotonic() > deadline:
                break
            time.sleep(0.1)
        faults += [f"orphan {orphan.id}: {orphan.command[:100]}" for orphan in orphans]
        faults += [f"profile left: {name}" for name in os.listdir(home) if name.startswith("porthole-run-")]
    if faults:
        sys.exit("FAILED: " + "; ".join(faults))
    print("No hang, no orphan, no profile left.")


if __name__ == "__main__":
    main()
