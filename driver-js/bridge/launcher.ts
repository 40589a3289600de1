// Starts the driver, amended, with V8's compiled code for its large bundles, which Node 20 would compile at each start.
// Usage: node -e <this> CACHE_FOLDER CLI_JS ARGUMENTS…
import { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import Module from "node:module";
import { basename, dirname, join } from "node:path";
import { Script } from "node:vm";
import { ASK_READER, amend, STRAYS } from "./amendments";
import { askReader } from "./shortcut";
import { strays } from "./strays";

const LARGE_CHARACTERS = 200_000;
const [node = "", folder = "", cli = "", ...rest] = process.argv;

type Compile = (this: Module, source: string, file: string, ...others: unknown[]) => unknown;
const loader = Module.prototype as unknown as { _compile: Compile };
const compile = loader._compile;

/** A cache that cannot be read or written only costs time. */
function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

const compileWithCache: Compile = function (source, file, ...others) {
  if (source.length < LARGE_CHARACTERS) return compile.call(this, source, file, ...others);
  const cache = join(folder, `${basename(file)}-${process.version}-${source.length}-${statSync(file).mtimeMs}`);
  const cachedData = attempt(() => readFileSync(cache));
  const script = new Script(Module.wrap(source), { filename: file, cachedData });
  if (!cachedData || script.cachedDataRejected) {
    // At exit, the cache also holds the functions that launching and reading ran.
    process.on("exit", () =>
      attempt(() => {
        mkdirSync(folder, { recursive: true });
        writeFileSync(`${cache}.${process.pid}`, script.createCachedData());
        renameSync(`${cache}.${process.pid}`, cache);
      }),
    );
  }
  return script
    .runInThisContext()
    .call(this.exports, this.exports, Module.createRequire(file), this, file, dirname(file));
};

const compileAmended = "enableCompileCache" in Module ? compile : compileWithCache;
loader._compile = function (source, file, ...others) {
  return compileAmended.call(this, basename(file) === "coreBundle.js" ? amend(source) : source, file, ...others);
};
Object.assign(globalThis, { [ASK_READER]: askReader, [STRAYS]: strays });
process.argv = [node, cli, ...rest];
process.execArgv = [];
Module.createRequire(cli)(cli);
