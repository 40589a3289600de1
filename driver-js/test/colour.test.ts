import assert from "node:assert/strict";
import { test } from "node:test";
import { type Backdrop, backdropOf, isTransparent, standsOutPlainly } from "../src/isolated/layout/colour";

const WHITE: Backdrop = [255, 255, 255, 1];

function backdrop(style: Partial<CSSStyleDeclaration>, behind: Backdrop = WHITE): Backdrop {
  const initial = {
    backgroundColor: "rgba(0, 0, 0, 0)",
    backgroundImage: "none",
    backgroundSize: "auto",
    backgroundClip: "border-box",
  };
  return backdropOf({ ...initial, ...style } as CSSStyleDeclaration, () => behind);
}

test("a background is mixed with what lies behind it", () => {
  assert.deepEqual(backdrop({}), WHITE);
  assert.deepEqual(backdrop({ backgroundColor: "rgba(0, 0, 0, 0.5)" }), [127.5, 127.5, 127.5, 1]);
  assert.deepEqual(backdrop({ backgroundColor: "rgb(1, 2, 3)" }, "picture"), [1, 2, 3, 1]);
  assert.equal(backdrop({ backgroundColor: "rgba(0, 0, 0, 0.5)" }, "picture"), "picture");
});

test("a gradient of one colour is that colour, if it fills the box", () => {
  const backgroundImage = "linear-gradient(rgb(9, 9, 9), rgb(10, 10, 10))";
  assert.deepEqual(backdrop({ backgroundImage }), [9, 9, 9, 1]);
  assert.equal(backdrop({ backgroundImage, backgroundSize: "100% 2px" }), "picture");
  assert.equal(backdrop({ backgroundImage: "linear-gradient(rgb(0, 0, 0), rgb(255, 0, 0))" }), "picture");
  assert.equal(backdrop({ backgroundImage: 'url("hero.png")' }), "picture");
});

test("an image is transparent only if all of its colours are", () => {
  assert.ok(isTransparent("linear-gradient(rgba(0, 0, 0, 0), rgba(0, 0, 0, 0))"));
  assert.ok(!isTransparent("linear-gradient(rgba(0, 0, 0, 0), rgb(0, 0, 0))"));
  assert.ok(!isTransparent('url("mask.svg")'));
});

test("light grey on white stands out, and near white does not", () => {
  assert.ok(standsOutPlainly("rgb(220, 220, 220)", WHITE));
  assert.ok(!standsOutPlainly("rgb(250, 250, 250)", WHITE));
  assert.ok(standsOutPlainly("rgb(255, 255, 255)", "picture"));
});

test("translucent text always gets a closer look", () => {
  assert.ok(!standsOutPlainly("rgba(0, 0, 0, 0.9)", WHITE));
});
