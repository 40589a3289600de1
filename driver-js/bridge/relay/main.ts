// Stands between the driver and the person's own browser. It prints the address for the driver to connect to.
// Usage: node relay.js chromium|extension|firefox DRIVER_PACKAGE FILE_THAT_HOLDS_THE_BROWSERS_ADDRESS
import { readFileSync, rmSync } from "node:fs";
import { type Params as CdpParams, relayChromium } from "./chromium";
import { awaitExtension } from "./extension";
import { type Params as BidiParams, relayFirefox } from "./firefox";
import { dial, Link } from "./link";

/** For a driver that never comes. */
const LONGEST_WAIT_MS = 60_000;
const [engine, driverPackage = "", file = ""] = process.argv.slice(2);

async function start(): Promise<void> {
  const address = readFileSync(file, "utf8");
  rmSync(file);
  const link = await Link.to<CdpParams & BidiParams>(
    address,
    driverPackage,
    engine === "extension" ? awaitExtension : dial,
  );
  setTimeout(() => link.hasDriver || link.end(), LONGEST_WAIT_MS);
  for (const signal of ["SIGTERM", "SIGHUP", "SIGINT"]) process.on(signal, () => void link.end());
  if (engine === "firefox") {
    await relayFirefox(link);
    // The driver looks for this line of Firefox's, and adds the suffix itself.
    console.log(`WebDriver BiDi listening on ${await link.listen("/session")}`);
  } else {
    relayChromium(link);
    console.log(await link.listen(""));
  }
}

start().catch((error: Error) => {
  console.log(`failed: ${error.message}`);
  process.exit(1);
});
