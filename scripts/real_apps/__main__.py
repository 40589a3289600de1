"""Runs scripted jobs through Porthole in real applications, and checks each in the application itself."""

import argparse
import signal
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from . import gitea, jupyterlab, monkey, phpmyadmin, redmine, report, roundcube, runner, streamlit, wordpress
from .agent import Porthole
from .app import App, Flow, Job
from .gitea.flow import BreakableGitea, Labels
from .installs import CACHE, ROOT
from .processes import SetupError
from .replays import Trial
from .wordpress.flow import Categories

Plan = dict[type[App], list[type[Job[Any]]]]

ALL: Plan = {
    gitea.Gitea: gitea.JOBS,
    wordpress.WordPress: wordpress.JOBS,
    jupyterlab.JupyterLab: jupyterlab.JOBS,
    streamlit.Streamlit: streamlit.JOBS,
    redmine.Redmine: redmine.JOBS,
    roundcube.Roundcube: roundcube.JOBS,
    phpmyadmin.PhpMyAdmin: phpmyadmin.JOBS,
}
ACTIONS = 300
FLOWS: dict[type[App], type[Flow[Any]]] = {BreakableGitea: Labels, wordpress.WordPress: Categories}


def parse() -> argparse.Namespace:
    titles = [f"{app.name}/{job.name}" for app, jobs in ALL.items() for job in jobs]
    parser = argparse.ArgumentParser(prog="scripts/apps", description=__doc__, epilog=f"Jobs: {', '.join(titles)}")
    parser.add_argument("names", nargs="*", metavar="APP[/JOB]", help="what to run; by default, everything")
    parser.add_argument("--binary", type=Path, default=ROOT / "target/release/porthole", help="the Porthole to use")
    parser.add_argument("-v", "--verbose", action="store_true", help="print each call, prompt and result")
    parser.add_argument("--prompts", action="store_true", help="print each prompt in full")
    parser.add_argument("--requests", action="store_true", help="print the requests that each app got, at its end")
    parser.add_argument("--seed", type=int, default=1, metavar="S", help="of the monkey's choices; 1 by default")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--serve", action="store_true", help="only start the apps, and print how to sign in")
    mode.add_argument("--decline", action="store_true", help="decline every prompt, and check that nothing is stored")
    mode.add_argument("--self-test", action="store_true", help="do each job without a browser, to test its check")
    mode.add_argument(
        "--replays", type=int, metavar="N", help="save a flow, replay it N times, export it, break the app"
    )
    mode.add_argument(
        "--monkey", nargs="?", const=str(ACTIONS), metavar="N", help=f"act at random N times ({ACTIONS}), declining all"
    )
    arguments = parser.parse_intermixed_args()
    # In `--monkey gitea`, the word is no count.
    if arguments.monkey and not arguments.monkey.isdecimal():
        arguments.names, arguments.monkey = [*arguments.names, arguments.monkey], str(ACTIONS)
    arguments.porthole = Porthole(arguments.binary.resolve(), arguments.verbose, arguments.prompts)
    if unknown := set(arguments.names) - {*titles, *(app.name for app in ALL)}:
        parser.error(f"there is no {', '.join(sorted(unknown))}; --help lists the jobs")
    if not (arguments.serve or arguments.self_test or arguments.binary.is_file()):
        parser.error(f"there is no {arguments.binary}; run `cargo build --release`, or pass --binary")
    return arguments


def choose(names: set[str]) -> Plan:
    plan = {
        app: [job for job in jobs if not names or names & {app.name, f"{app.name}/{job.name}"}]
        for app, jobs in ALL.items()
    }
    return {app: jobs for app, jobs in plan.items() if jobs}


def start(kind: type[App], running: ExitStack, arguments: argparse.Namespace) -> App:
    data = CACHE / "data"
    data.mkdir(parents=True, exist_ok=True)
    app = kind(Path(running.enter_context(tempfile.TemporaryDirectory(prefix=f"{kind.name}-", dir=data))))
    if arguments.requests:
        running.callback(lambda: print(*app.requests(), sep="\n", flush=True))
    app.start(running)
    return app


def serve(plan: Plan, arguments: argparse.Namespace) -> None:
    with ExitStack() as running:
        for kind, jobs in plan.items():
            app = start(kind, running, arguments)
            for job in jobs:
                job(app).prepare()
            print(f"{app.name}: {app.url} ({app.login()}), with its data in {app.folder}", flush=True)
        print("Ctrl-C stops them and deletes their data.", flush=True)
        signal.pause()


def run(plan: Plan, arguments: argparse.Namespace) -> bool:
    outcomes = []
    for kind, jobs in plan.items():
        with ExitStack() as running:
            app = start(kind, running, arguments)
            for job in jobs:
                if arguments.self_test:
                    outcome = runner.without_a_browser(job(app))
                else:
                    attempt = runner.declining if arguments.decline else runner.allowing
                    outcome = attempt(job(app), arguments.porthole)
                report.print_progress(outcome)
                outcomes.append(outcome)
    if not arguments.self_test:
        report.print_table(outcomes)
    return all(outcome.verdict.holds for outcome in outcomes)


def try_monkeys(plan: Plan, arguments: argparse.Namespace) -> bool:
    passed = True
    for kind in plan:
        with ExitStack() as running:
            app = start(kind, running, arguments)
            for job in ALL[kind]:
                job(app).prepare()
            passed &= monkey.run(app, arguments.porthole, int(arguments.monkey), arguments.seed)
    return passed


def try_flows(arguments: argparse.Namespace) -> bool:
    passed = True
    for kind, flow in FLOWS.items():
        if arguments.names and kind.name not in arguments.names:
            continue
        with ExitStack() as running:
            trial = Trial(flow(start(kind, running, arguments)), arguments.porthole)
            for what, holds, details in trial.findings(max(1, arguments.replays)):
                print(f"{kind.name}: {what}: {'passed' if holds else 'FAILED'}  {details}", flush=True)
                passed &= holds
    return passed


def main() -> int:
    arguments = parse()
    plan = choose(set(arguments.names))
    # The servers are in groups of their own, so they end only if this unwinds.
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    try:
        if arguments.serve:
            serve(plan, arguments)
            return 0
        if arguments.monkey:
            return 0 if try_monkeys(plan, arguments) else 1
        if arguments.replays is not None:
            return 0 if try_flows(arguments) else 1
        return 0 if run(plan, arguments) else 1
    except SetupError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
