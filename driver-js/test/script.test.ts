import assert from "node:assert/strict";
import { test } from "node:test";
import { compile } from "../src/script/main";
import { nearest } from "../src/script/members";
import { globPattern } from "../src/script/page";
import { split } from "../src/script/selectors";
import { asObject } from "../src/script/steps";

test("code is a body, an expression or a function", async () => {
  for (const code of ["const a = 6; return a * 7", "6 * 7; // done", "```js\nreturn 42\n```", "(async () => 42)()"])
    assert.equal(await compile(code)(), 42, code);
  assert.equal(typeof (await compile("async ({ page }) => { return page };")()), "function");
  assert.throws(() => compile("async (page) => { let = ; }"), SyntaxError);
});

test("a selector is split only outside quotes and brackets", () => {
  assert.deepEqual(split(`a[b=","]:is(c, d),e\\,f`, /,/), [`a[b=","]:is(c, d)`, ",", "e\\,f"]);
  assert.deepEqual(split("text=Don't >> b", />>/), ["text=Don't ", ">>", " b"]);
});

test("one star stays within a segment of an address", () => {
  const fits = (glob: string) => globPattern(glob).test("https://a.example/issues/7?tab=notes");
  assert.deepEqual(["**/issues/*", "**/{issues,bugs}/7?tab=*", "*/issues/*", "**/issues"].map(fits), [
    true,
    true,
    false,
    false,
  ]);
});

test("a table's rows are keyed by column, even where columns lack a name or share one", () => {
  const text = JSON.stringify({ columns: ["", "Sum", "Sum"], rows: [["a", "1", "2"]] });
  const { rows } = asObject({ header: {}, text, note: "", dialog: null });
  assert.deepEqual(rows, [{ "column 1": "a", Sum: "1", "Sum 3": "2" }]);
});

test("an unknown method leads to the nearest", () => {
  assert.equal(nearest("getText", ["goto", "getByText", "getByTestId"]), "getByText");
});
