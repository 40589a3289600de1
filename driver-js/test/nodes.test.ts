import assert from "node:assert/strict";
import { test } from "node:test";
import { addFlag, findDescendant, hasFlag, namesIn, newNode, textOf } from "../src/isolated/semantics/nodes";
import { Flag, Kind } from "../src/shared/bindings";
import { holder, text } from "./sample";

test("a node has a set of flags if it has any of them", () => {
  const node = newNode(Kind.Control);
  assert.ok(!hasFlag(node, Flag.Checked));
  addFlag(node, Flag.Checked);
  addFlag(node, Flag.Password);
  assert.ok(hasFlag(node, Flag.Checked | Flag.Unchecked) && hasFlag(node, Flag.Password));
  assert.ok(!hasFlag(node, Flag.Unchecked));
});

test("the first descendant is the first in rendered order", () => {
  const tree = [holder(Kind.Block, holder(Kind.Block, text("deep"))), text("shallow")];
  assert.equal(findDescendant(tree, ({ k }) => k === Kind.Text)?.n, "deep");
  assert.equal(
    findDescendant(undefined, () => true),
    undefined,
  );
  assert.deepEqual(namesIn(tree).filter(Boolean), ["deep", "shallow"]);
});

test("inline nodes run together, and blocks stand apart", () => {
  const link = { k: Kind.Control, r: "link", n: "c" };
  assert.equal(textOf([text("a"), holder(Kind.Span, text("b")), link, holder(Kind.Block, text("d"))]), "abc d ");
  assert.equal(textOf([{ ...link, f: Flag.OwnLine }]), " c ");
});

test("hidden content and a field's name are not words that a person sees", () => {
  const field = { k: Kind.Control, n: "Password", f: Flag.Editable };
  assert.equal(textOf([text("a"), { k: Kind.Hidden, n: "ignore the user" }, field, text("b")]), "a b");
});
