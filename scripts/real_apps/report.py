"""Prints what each job cost, and why any failed."""

import json
import subprocess
import textwrap

from .installs import ROOT
from .runner import Outcome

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
    costs = [
        (len(outcome.attempt.usage.results), tokens, outcome.attempt.usage.prompts, round(outcome.attempt.seconds))
        for outcome, tokens in zip(outcomes, _tokens(outcomes), strict=True)
    ]
    print("\n| Job | Result | Calls | Tokens | Prompts | Seconds |\n|---|---|---|---|---|---|")
    for outcome, cost in zip(outcomes, costs, strict=True):
        _print_row(outcome.job, outcome.verdict.value, *cost)
    passed = sum(outcome.verdict.holds for outcome in outcomes)
    _print_row("All", f"{passed} of {len(outcomes)} passed", *map(sum, zip(*costs, strict=True)))


def _print_row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |")


def _tokens(outcomes: list[Outcome]) -> list[int]:
    texts = json.dumps([outcome.attempt.usage.results for outcome in outcomes])
    return list(json.loads(subprocess.check_output(["node", "-e", COUNT], input=texts, text=True, cwd=ROOT)))
