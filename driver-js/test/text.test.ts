import assert from "node:assert/strict";
import { test } from "node:test";
import { clean, collapse, dropped, isBlank, isPlain, tidy } from "../src/isolated/dom/text";

test("characters that could carry a hidden message are dropped and counted", () => {
  dropped.invisible = 0;
  assert.equal(clean("pay\u200b \u202enow\u{e0041}\u{e0100}"), "pay now");
  assert.equal(dropped.invisible, 4);
});

test("soft hyphens, control characters and icon glyphs are dropped without being counted", () => {
  dropped.invisible = 0;
  assert.equal(clean("co\u00adop\u0007\ue001\x7f\tend\n"), "coop\tend\n");
  assert.equal(dropped.invisible, 0);
});

test("joiners stay, because emoji and Persian need them", () => {
  for (const text of ["👩\u200d💻", "می\u200cخواهم"]) assert.equal(clean(text), text);
});

test("a lone surrogate is replaced", () => {
  assert.equal(clean("a\ud83db"), "a\ufffdb");
});

test("every run of white space becomes one space", () => {
  assert.equal(collapse(" a \n\t b\u00a0c\n"), " a b c ");
});

test("tidy gives one trimmed line, and marks a cut", () => {
  assert.equal(tidy(null), "");
  assert.equal(tidy("  two\n lines "), "two lines");
  assert.equal(tidy("abcde", 5), "abcde");
  assert.equal(tidy("abcdef", 5), "abcde…");
});

test("tidy never cuts a character in half", () => {
  assert.equal(tidy("ab😀cd", 3), "ab…");
  assert.equal(tidy("ab😀cd", 4), "ab😀…");
});

test("plain text is printable ASCII with single spaces, at any length", () => {
  assert.ok(isPlain("word ".repeat(2_000_000)));
  for (const text of ["two  spaces", "line\n", "café"]) assert.ok(!isPlain(text), text);
});

test("blank text is white space alone", () => {
  assert.deepEqual(["", " \n\u00a0", " a", "é"].map(isBlank), [true, true, false, false]);
});
