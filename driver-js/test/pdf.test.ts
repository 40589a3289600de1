import assert from "node:assert/strict";
import { test } from "node:test";
import { textOf } from "../bridge/pdf/page";

type Words = [x: number, y: number, text: string];

/** The lines of a page whose letters are each five points wide. */
async function read(words: Words[], typed: Words[] = []): Promise<string[]> {
  const items = words.map(([x, y, str]) => ({
    str,
    dir: "ltr",
    transform: [10, 0, 0, 10, x, y],
    width: str.length * 5,
  }));
  const annotations = typed.map(([x, y, str]) => ({
    subtype: "FreeText",
    annotationFlags: 4,
    rect: [x, y - 5, x + 99, y + 15],
    contentsObj: { str },
  }));
  const page = { getTextContent: async () => ({ items }), getAnnotations: async () => annotations, cleanup: () => {} };
  return (await textOf(page)).split("\n");
}

test("an empty cell keeps its place, also under a head that is set to the other side", async () => {
  const head: Words[] = [
    [0, 90, "Date"],
    [100, 90, "Out"],
    [200, 90, "In"],
  ];
  const body: Words[] = [
    [0, 75, "3 May"],
    [140, 75, "250"],
    [0, 60, "4 May"],
    [240, 60, "410"],
  ];
  const table = ["| Date | Out | In |", "| 3 May | 250 |  |", "| 4 May |  | 410 |"];
  assert.deepEqual(await read([...head, ...body]), table);
});

test("cells that nearly touch are parted where the head's are", async () => {
  const head: Words[] = [
    [0, 90, "Day"],
    [28, 90, "Sum"],
    [80, 90, "Note"],
  ];
  const body: Words[] = [
    [0, 75, "3 May"],
    [28, 75, "250"],
    [80, 75, "paid"],
  ];
  assert.equal((await read([...head, ...body]))[1], "| 3 May | 250 | paid |");
});

test("columns of prose are read one after the other", async () => {
  const column = (x: number): Words[] =>
    [0, 1, 2, 3, 4, 5].map((at) => [x, 90 - at * 12, `line ${at} of the text at ${x}`]);
  const words = [...column(0), ...column(300)];
  assert.deepEqual(
    await read(words),
    words.map(([, , text]) => text),
  );
});

test("a right-to-left line is read from the right, but for its Latin words and numbers", async () => {
  const drawn: Words[] = [
    [0, 9, "שקלים"],
    [28, 9, "4200"],
    [51, 9, "עבור"],
    [74, 9, "Pro"],
    [92, 9, "Max"],
    [110, 9, "שלם"],
  ];
  assert.deepEqual(await read(drawn), ["שלם Pro Max עבור 4200 שקלים"]);
});

test("typed text stands where it was typed", async () => {
  const printed: Words[] = [
    [0, 90, "Remarks:"],
    [0, 50, "Signature:"],
  ];
  assert.deepEqual(await read(printed, [[60, 90, "Ask again"]]), ["Remarks: Ask again", "Signature:"]);
});
