// Hands a client its own trace, without Porthole's console lines.
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { OWN_LINE } from "./masking";

/** The driver writes all contexts' traces into one folder. Copies one trace, and only the resources that it names. */
export function collectTrace(scratch: string, name: string, destination: string): void {
  const folders = readdirSync(scratch).map((entry) => join(scratch, entry));
  const source = folders.find((folder) => existsSync(join(folder, `${name}.trace`)));
  if (!source) return;
  mkdirSync(destination, { recursive: true });
  let named = "";
  for (const file of [`${name}.trace`, `${name}.network`].filter((file) => existsSync(join(source, file)))) {
    const lines = readFileSync(join(source, file), "utf8").split("\n");
    const kept = lines.filter((line) => !line.includes(`"text":"${OWN_LINE}`)).join("\n");
    writeFileSync(join(destination, file), kept);
    named += kept;
  }
  for (const folder of readdirSync(source, { withFileTypes: true }).filter((entry) => entry.isDirectory())) {
    for (const file of readdirSync(join(source, folder.name)).filter((file) => named.includes(file))) {
      cpSync(join(source, folder.name, file), join(destination, folder.name, file), { recursive: true });
    }
  }
}
