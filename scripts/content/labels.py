"""Turns a page's known main content into a label for each block, and scores a choice of blocks."""

import re
from collections import Counter

SHINGLE = 4
SENTENCE = 14

Words = tuple[str, ...]


def words_of(text: str) -> Words:
    return tuple(re.findall(r"\w+", text.lower()))


def shingles(words: Words) -> list[Words]:
    return list(zip(*(words[start:] for start in range(SHINGLE)), strict=False))


def labels(blocks: list[Words], truth: str) -> list[float]:
    """For each block, the share of its words that are main content."""
    known = Counter(shingles(words_of(truth)))
    lines = Counter(map(words_of, truth.splitlines()))
    # Shingles run across blocks, so that a table's short cells are found too.
    words = tuple(word for block in blocks for word in block)
    covered = [False] * len(words)
    for at, shingle in enumerate(shingles(words)):
        if shingle in known:
            covered[at : at + SHINGLE] = [True] * SHINGLE
    in_place, start = [], 0
    for block in blocks:
        in_place.append(sum(covered[start : start + len(block)]) / max(len(block), 1))
        start += len(block)
    shares = [1.0 if block and block in lines else share for block, share in zip(blocks, in_place, strict=True)]

    # Text may be repeated in a menu or a quotation. The first copy counts, unless it is short and stands alone.
    def is_alone(at: int) -> bool:
        beside = (in_place[near] for near in (at - 1, at + 1) if 0 <= near < len(blocks))
        return len(blocks[at]) < SENTENCE and all(share < 0.5 for share in beside)

    left = known.copy()
    for at in sorted(range(len(blocks)), key=is_alone):
        if own := Counter(shingles(blocks[at])):
            unused = own & left
            if unused.total() * 2 < (own & known).total():
                shares[at] = unused.total() / own.total()
            elif shares[at] > 0.5:
                left.subtract(unused)
        else:
            lines[blocks[at]] -= 1
            if lines[blocks[at]] < 0:
                shares[at] = in_place[at]
    return shares


def f1(found: Words, wanted: Words) -> float:
    """WCXB's score for one page."""
    shared = (Counter(found) & Counter(wanted)).total()
    return 2 * shared / (len(found) + len(wanted)) if shared else 0.0
