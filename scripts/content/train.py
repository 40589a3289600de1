"""Trains the classifier that finds a page's main content, and prints its score on sites that it has not seen.

Usage: python scripts/content/train.py FOLDER [--work DIRECTORY]
Needs: npm ci; pip install lightgbm scikit-learn tldextract

FOLDER holds KIND-ID.html files, a truth.json of each name to its main content, and a urls.json of each name to its
address. The model that ships was trained on the development split of WCXB (Murrough Foley, CC BY 4.0).
"""

import argparse
import json
import struct
import subprocess
import zlib
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import tldextract
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression

from labels import Words, f1, labels, words_of

ROOT = Path(__file__).resolve().parents[2]
DESCRIBE = ["cargo", "run", "--quiet", "--release", "--example", "describe", "--"]
FOLDS = 5
FEWEST_SITES = 6
ROUNDS = 500
SAMPLE = 250_000
BOOSTING = {
    "objective": "cross_entropy",
    "learning_rate": 0.05,
    "num_leaves": 64,
    "min_data_in_leaf": 40,
    "feature_fraction": 0.2,
    "lambda_l2": 100,
    "max_bin": 63,
    "use_missing": False,
    "num_threads": 1,
    "force_col_wise": True,
    "verbose": -1,
}

# CI checks this file without the training libraries.
Array = Any


@dataclass
class Page:
    name: str
    site: int
    truth: Words
    blocks: list[Words]
    bags: list[list[list[int]]]
    labels: list[float]

    def score(self, chosen: Array) -> float:
        kept = (block for block, is_main in zip(self.blocks, chosen, strict=True) if is_main)
        return f1(tuple(word for block in kept for word in block), self.truth)


def importance(page: Page) -> Array:
    """How much each block moves its page's score."""
    sizes, own = np.array([len(block) + 1 for block in page.blocks]), np.array(page.labels)
    # Where much of the truth is not drawn, or is reworded, the labels mislead.
    if page.score(own > 0.5) < 0.7:
        return np.zeros(len(sizes))
    return sizes / (sizes @ own + 0.15 * sizes @ (1 - own) + 50)


class Corpus:
    """The blocks of all pages, end to end."""

    def __init__(self, pages: list[Page]) -> None:
        counts = [len(page.blocks) for page in pages]
        self.pages, self.ends = pages, np.cumsum(counts)
        self.labels = np.array([label for page in pages for label in page.labels])
        self.sites = np.repeat([page.site for page in pages], counts)
        # Most blocks matter so little that a sample stands for them.
        weights = np.concatenate([importance(page) for page in pages])
        weights *= SAMPLE / weights.sum()
        self.sampled = np.random.default_rng(0).random(len(weights)) < weights
        self.weights = np.maximum(weights, 1)

    def held_out(self, fit: Callable[[Array], Any], predict: Callable[[Any, Array], Array]) -> tuple[Array, Any]:
        """Each block's score from a model that has not seen its site, and a model of all sites."""
        scores = np.zeros(len(self.labels), dtype="<f4")
        for fold in range(FOLDS):
            is_held = self.sites % FOLDS == fold
            scores[is_held] = predict(fit(np.flatnonzero(self.sampled & ~is_held)), np.flatnonzero(is_held))
        return scores, fit(np.flatnonzero(self.sampled))


def read_pages(folder: Path, described: list[str]) -> list[Page]:
    truth, urls = (json.loads((folder / name).read_text()) for name in ("truth.json", "urls.json"))
    domain_of = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
    pages = []
    for page in map(json.loads, described):
        name, blocks = page["name"], [words_of(text) for text in page["texts"]]
        site = zlib.crc32(domain_of(urls[name]).domain.encode())
        pages.append(Page(name, site, words_of(truth[name]), blocks, page["bags"], labels(blocks, truth[name])))
    return pages


def fit_words(corpus: Corpus, bag: int) -> tuple[Array, bytes]:
    """A weight for each word of one bag that enough sites use."""
    bags = [block[bag] for page in corpus.pages for block in page.bags]
    sizes = np.array([len(words) for words in bags])
    hashes, columns = np.unique([word for words in bags for word in words], return_inverse=True)
    rows = np.repeat(np.arange(len(bags)), sizes)
    matrix = csr_matrix((1 / np.sqrt(sizes[rows]), (rows, columns)), shape=(len(bags), len(hashes)))
    sites = np.unique(corpus.sites, return_inverse=True)[1]

    def fit(blocks: Array) -> Array:
        by_site = csr_matrix((np.ones(len(blocks)), (sites[blocks], blocks)), shape=(sites.max() + 1, len(bags)))
        common = np.flatnonzero((by_site @ matrix).getnnz(axis=0) >= FEWEST_SITES)
        regression = LogisticRegression(C=0.3, tol=3e-4)
        regression.fit(matrix[blocks][:, common], corpus.labels[blocks] > 0.5, corpus.weights[blocks])
        weights = np.zeros(len(hashes))
        weights[common] = regression.coef_[0]
        return weights

    scores, weights = corpus.held_out(fit, lambda weights, blocks: matrix[blocks] @ weights)
    return scores, counted([struct.pack("<If", hashes[at], weights[at]) for at in np.flatnonzero(weights)])


def fit_trees(corpus: Corpus, rows: Array) -> tuple[Array, bytes]:
    def fit(blocks: Array) -> Any:
        data = lightgbm.Dataset(rows[blocks], corpus.labels[blocks], weight=corpus.weights[blocks])
        return lightgbm.train(BOOSTING, data, ROUNDS)

    chances, booster = corpus.held_out(fit, lambda booster, blocks: booster.predict(rows[blocks], num_threads=1))
    trees = [counted(nodes(tree["tree_structure"])) for tree in booster.dump_model()["tree_info"]]
    return chances, struct.pack("<I", rows.shape[1]) + counted(trees)


def nodes(tree: dict[str, Any]) -> list[bytes]:
    """In the layout that src/extract/content/model.rs reads."""
    if "leaf_value" in tree:
        return [struct.pack("<HHf", 0, 0, tree["leaf_value"])]
    left, right = nodes(tree["left_child"]), nodes(tree["right_child"])
    return [struct.pack("<HHf", tree["split_feature"], len(left) + 1, tree["threshold"]), *left, *right]


def counted(items: list[bytes]) -> bytes:
    return struct.pack("<I", len(items)) + b"".join(items)


def report(corpus: Corpus, chosen: Array) -> None:
    by_kind = defaultdict(list)
    for page, own in zip(corpus.pages, np.split(chosen, corpus.ends[:-1]), strict=True):
        if page.truth:
            for kind in (page.name.partition("-")[0], "all"):
                by_kind[kind].append(page.score(own))
    for kind, scores in sorted(by_kind.items()):
        print(f"{kind}\t{len(scores)} pages\tF1 {np.mean(scores):.3f}")


def run(*command: str | Path) -> str:
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def train(folder: Path, work: Path) -> bytes:
    captured, numbers = work / "captured.jsonl", work / "numbers.f32"
    if not captured.exists():
        captured.write_text(run("npx", "tsx", "scripts/content/capture.ts", folder), encoding="utf-8")
    corpus = Corpus(read_pages(folder, run(*DESCRIBE, "features", captured, numbers).rstrip("\n").split("\n")))

    features = np.fromfile(numbers, dtype="<f4").reshape(len(corpus.labels), -1)

    def describe(step: str, given: Array) -> Array:
        given.tofile(numbers)
        run(*DESCRIBE, step, captured, numbers)
        return np.fromfile(numbers, dtype="<f4").reshape(len(corpus.labels), -1)

    # The trees learn from held-out scores of words, which are as unsure as they will be on a new site.
    bag_count = len(next(page.bags[0] for page in corpus.pages if page.bags))
    scores, vocabularies = zip(*(fit_words(corpus, bag) for bag in range(bag_count)), strict=True)
    context = describe("context", np.column_stack(scores))
    chances, trees = fit_trees(corpus, np.column_stack([features, context]))
    report(corpus, describe("choice", chances)[:, 0])
    return b"".join([*vocabularies, trees])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--work", type=Path, default=ROOT / "target/content", help="keeps the drawn pages between runs")
    arguments = parser.parse_args()
    work = arguments.work.resolve() / arguments.folder.resolve().name
    work.mkdir(parents=True, exist_ok=True)
    (ROOT / "src/extract/content/model.bin").write_bytes(train(arguments.folder.resolve(), work))
