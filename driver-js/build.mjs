// Bundles driver-js/src and extension/src into their committed dist/ folders. With --check, fails if they are stale.
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const root = fileURLToPath(new URL(".", import.meta.url));
const bundles = [
  { entry: "src/isolated/reader.ts", output: "dist/reader.js", globalName: "porthole" },
  { entry: "src/page/evaluate.ts", output: "dist/evaluate.js", globalName: "porthole" },
  { entry: "src/page/restore.ts", output: "dist/restore.js", globalName: "porthole" },
  { entry: "src/script/main.ts", output: "dist/script.js", globalName: "porthole" },
  // The name tells its frames from the page's in a stack.
  { entry: "src/page/hooks/main.ts", output: "dist/hooks.js", footer: { js: "//# sourceURL=porthole-hooks" } },
  { entry: "src/page/hooks/worker.ts", output: "dist/worker.js" },
  { entry: "src/isolated/presence.ts", output: "dist/presence.js" },
  ...["background", "control", "popup"].map((name) => ({
    entry: `../extension/src/${name}.ts`,
    output: `../extension/dist/${name}.js`,
  })),
  { entry: "bridge/main.ts", output: "dist/bridge.js", platform: "node" },
  { entry: "bridge/pdf/main.ts", output: "dist/pdf.js", platform: "node" },
  { entry: "bridge/relay/main.ts", output: "dist/relay.js", platform: "node" },
  { entry: "bridge/launcher.ts", output: "dist/launcher.js", platform: "node" },
];

/** Playwright MCP's tools as its server lists them, each with its capability. */
function upstreamTools() {
  const load = createRequire(import.meta.resolve("playwright-core"));
  const [{ tools }, { z }] = [load("./lib/coreBundle.js"), load("./lib/utilsBundle.js")];
  const all = tools.filteredTools({ capabilities: tools.browserTools.map((tool) => tool.capability) });
  return all.map(({ capability, schema: { name, title, description, type, inputSchema } }) => {
    const reads = type === "readOnly" || type === "assertion";
    const annotations = { title, readOnlyHint: reads, destructiveHint: !reads, openWorldHint: true };
    return { name, description, capability, schema: z.toJSONSchema(inputSchema), annotations };
  });
}

const outputs = bundles.map(({ entry, output, ...own }) => {
  const options = { absWorkingDir: root, entryPoints: [entry], bundle: true, minify: true, write: false };
  return [output, buildSync({ ...options, format: "iife", target: "es2022", ...own }).outputFiles[0].text];
});
outputs.push(["dist/upstream-tools.json", JSON.stringify(upstreamTools())]);

for (const [output, text] of outputs) {
  if (!process.argv.includes("--check")) {
    writeFileSync(root + output, text);
  } else if (readFileSync(root + output, "utf8") !== text) {
    console.error(`driver-js/${output} is stale: run "npm run build"`);
    process.exitCode = 1;
  }
}
