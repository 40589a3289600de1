// Does Gitea's flow as a person would on the control page, with the recorder on, and saves it as a workflow.
// Usage: tsx demonstration.ts BINARY URL PASSWORD FILE
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { openControlPage } from "../../../benches/lib/control.ts";
import { porthole, scratch } from "../../../benches/lib/setup.ts";

const [binary = "", url = "", password = "", file = ""] = process.argv.slice(2);
const server = await porthole(binary, ["--control-page", "--packs=diagnostics"]);
await server.call("navigate", { url: `${url}/kim/flow/labels` });
const { browser, page } = await openControlPage();

/** The read-only server's tools stand in for the person's eyes. */
async function click(location: object): Promise<void> {
  await server.call("wait_for", { condition: "visible", location });
  const look = async (): Promise<string> => (await server.call("get_styles", { location })).split("\n")[0] ?? "";
  let [was, now] = ["", await look()];
  while (was !== now) [was, now] = [now, await page.waitForTimeout(200).then(look)];
  const { x, y, width, height } = JSON.parse(now).box;
  const scale = ((await page.locator("#surface").boundingBox())?.width ?? 0) / 1280;
  const position = { x: (x + width / 2) * scale, y: (y + height / 2) * scale };
  await page.locator("#surface").click({ position });
}

async function type(location: object, text: string): Promise<void> {
  await click(location);
  await page.keyboard.press("Control+a");
  await page.keyboard.type(text);
}

const press = (name: string): Promise<void> => page.getByRole("button", { name, exact: true }).click();
const sees = (value: string): Promise<string> => server.call("wait_for", { condition: "text", value });

try {
  await press("Take over");
  await press("Record");
  await click({ role: "link", name: "Sign In" });
  await type({ label: "Username" }, "kim");
  await type({ label: "Password" }, password);
  await page.keyboard.press("Enter");
  await click({ role: "button", name: "New Label" });
  await type({ role: "textbox", name: "Label name" }, "fresh");
  await type({ role: "textbox", name: "#c320f6" }, "#336699");
  await click({ role: "button", name: "Save" });
  await sees("3 labels");
  await click({ role: "link", name: "Delete", within: { role: "listitem", text: "stale" } });
  await click({ role: "button", name: "Confirm" });
  await sees("The label has been deleted");
  await page.getByLabel("The workflow's name").fill("shown");
  await press("Save");
  await page.getByText("Saved as").waitFor();
  copyFileSync(join(scratch, "workflows/shown.json"), file);
} finally {
  console.log(await page.locator("#live").innerText());
  await Promise.all([server.close(), browser.close()]);
}
