"""Prints what each job cost, and why any failed."""

import json
import subprocess
import textwrap
from itertools import groupby

from .installs import ROOT
from .runner import Outcome

COLUMNS = ["Job", "Result", "Calls", "Tokens", "Prompts", "Meant writes", "Prompts per write", "Seconds"]
# The benchmarks' tokenizer. Python's would download its vocabulary.
COUNT = """
const { countTokens } = require("gpt-tokenizer/encoding/o200k_base");
const count = (text) => countTokens(text, { disallowedSpecial: new Set() });
const groups = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
console.log(JSON.stringify(groups.map((texts) => texts.reduce((sum, text) => sum + count(text), 0))));
"""


def print_progress(outcome: Outcome) -> None:
    print(f"{outcome.verdict.value:7} {outcome.job}", flush=True)
    if outcome.why:
        print(textwrap.indent(outcome.why, " " * 8), flush=True)


def print_table(outcomes: list[Outcome]) -> None:
    """A row for each job, then for each application, then for all."""
    counted = list(zip(outcomes, _tokens(outcomes), strict=True))
    print()
    _print_row(*COLUMNS)
    _print_row(*["---"] * len(COLUMNS))
    for outcome, tokens in counted:
        _print_row(outcome.job, outcome.verdict.value, *_costs([outcome], tokens))
    groups = {app: list(group) for app, group in groupby(counted, lambda pair: pair[0].job.partition("/")[0])}
    for title, group in (groups | {"All": counted}).items():
        some = [outcome for outcome, _ in group]
        passed = f"{sum(outcome.verdict.holds for outcome in some)} of {len(some)} passed"
        _print_row(title, passed, *_costs(some, sum(tokens for _, tokens in group)))


def _costs(outcomes: list[Outcome], tokens: int) -> list[object]:
    calls = sum(len(outcome.attempt.usage.results) for outcome in outcomes)
    prompts = sum(outcome.attempt.usage.prompts for outcome in outcomes)
    writes = sum(outcome.writes for outcome in outcomes)
    seconds = sum(outcome.attempt.seconds for outcome in outcomes)
    return [calls, tokens, prompts, writes, f"{prompts / writes:.2f}", round(seconds)]


def _print_row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |")


def _tokens(outcomes: list[Outcome]) -> list[int]:
    texts = json.dumps([outcome.attempt.usage.results for outcome in outcomes])
    return list(json.loads(subprocess.check_output(["node", "-e", COUNT], input=texts, text=True, cwd=ROOT)))
