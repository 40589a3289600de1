// Bundles driver-js/src and extension/src into their committed dist/ folders. With --check, fails if they are stale.
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const root = fileURLToPath(new URL(".", import.meta.url));
const bundles = [
  { entry: "src/isolated/reader.ts", output: "dist/reader.js", globalName: "porthole" },
  { entry: "src/page/evaluate.ts", output: "dist/evaluate.js", globalName: "porthole" },
  { entry: "src/page/restore.ts", output: "dist/restore.js", globalName: "porthole" },
  // The name tells its frames from the page's in a stack.
  { entry: "src/page/hooks/main.ts", output: "dist/hooks.js", footer: { js: "//# sourceURL=porthole-hooks" } },
  { entry: "src/isolated/presence.ts", output: "dist/presence.js" },
  ...["background", "control", "popup"].map((name) => ({
    entry: `../extension/src/${name}.ts`,
    output: `../extension/dist/${name}.js`,
  })),
  { entry: "bridge/main.ts", output: "dist/bridge.js", platform: "node" },
  { entry: "bridge/pdf.ts", output: "dist/pdf.js", platform: "node" },
  { entry: "bridge/relay/main.ts", output: "dist/relay.js", platform: "node" },
  { entry: "bridge/launcher.ts", output: "dist/launcher.js", platform: "node" },
];

for (const { entry, output, ...own } of bundles) {
  const options = { absWorkingDir: root, entryPoints: [entry], bundle: true, minify: true, write: false };
  const { text } = buildSync({ ...options, format: "iife", target: "es2022", ...own }).outputFiles[0];
  if (!process.argv.includes("--check")) {
    writeFileSync(root + output, text);
  } else if (readFileSync(root + output, "utf8") !== text) {
    console.error(`driver-js/${output} is stale: run "npm run build"`);
    process.exitCode = 1;
  }
}
