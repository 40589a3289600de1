// The hooks of a dedicated worker. As an init script it reaches pages too, where it does nothing.

import { holdMessages } from "./messages";

if (!("document" in globalThis)) holdMessages(addEventListener.bind(globalThis));
