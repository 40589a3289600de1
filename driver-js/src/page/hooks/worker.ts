// The hooks of a dedicated worker. As an init script it reaches pages too, where it does nothing.

import { holdMessages } from "./messages";

// The driver and the server may both have run it.
const INSTALLED = Symbol.for("porthole.worker");

if (!("document" in globalThis) && !(INSTALLED in globalThis)) {
  Object.defineProperty(globalThis, INSTALLED, {});
  holdMessages(addEventListener.bind(globalThis));
}
