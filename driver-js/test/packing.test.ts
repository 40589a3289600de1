import assert from "node:assert/strict";
import { test } from "node:test";
import { pack } from "../src/isolated/snapshot/packing";
import { Flag, Has, Kind, RISE_SHIFT, SEPARATOR } from "../src/shared/bindings";
import { holder, text } from "./sample";

test("depths and ids are counted from the node before", () => {
  const link = { k: Kind.Control, i: 5, n: "Anvil", r: "link", v: "" };
  const { numbers, texts } = pack([
    { ...holder(Kind.Row, link, text("sold")), i: 7 },
    { k: Kind.Row, i: 9 },
  ]);
  assert.deepEqual(
    numbers,
    [
      [Kind.Row | Has.Id, 7],
      [Kind.Control | Has.Name | Has.Id | Has.Role | Has.Value, -2],
      [Kind.Text | Has.Name | (1 << RISE_SHIFT)],
      [Kind.Row | Has.Id | (2 << RISE_SHIFT), 4],
    ].flat(),
  );
  assert.deepEqual(texts.split(SEPARATOR), ["Anvil", "link", "", "sold"]);
});

test("flags follow the id, and extras go in a list of their own", () => {
  assert.deepEqual(pack([{ k: Kind.Heading, i: 3, f: Flag.OnScreen, x: { level: 2 } }]), {
    numbers: [Kind.Heading | Has.Id | Has.Flags | Has.Extra, 3, Flag.OnScreen],
    texts: "",
    extras: [{ level: 2 }],
  });
});

test("a separator in a page's text shifts no later node's words", () => {
  assert.deepEqual(pack([text(`a${SEPARATOR}b`), text("c")]).texts.split(SEPARATOR), ["ab", "c"]);
});
