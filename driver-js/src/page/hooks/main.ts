// Runs in the page's own world before its scripts, and notes what an isolated world cannot see: click listeners,
// closed shadow roots, former password fields, and the timers, requests and messages that an action starts.
// A page can lie to these hooks, so no gate on a request depends on them.

import * as signal from "../../shared/signals";
import { action, watchCauses } from "./causes";
import { muteDialogsWhenAsked } from "./dialogs";
import { serveEditors } from "./editors";
import { unseenChangeCount, watchElements } from "./elements";
import { serveFiles } from "./files";
import { watchWorkers } from "./intercept";
import { listen } from "./listeners";
import { holdMessages } from "./messages";
import { watchOutgoing } from "./outgoing";
import { watchPolls } from "./polls";
import { pendingSaves } from "./saves";
import { watchSecrets } from "./secrets";
import { deferMessage, watchSockets } from "./sockets";
import { watchThrown } from "./thrown";
import { watchTimers } from "./timers";

// Taken now, because the page may replace any of them later.
const { apply } = Reflect;
const { dispatchEvent: dispatch } = EventTarget.prototype;
const { CustomEvent: NativeCustomEvent } = window;

function answer(question: string, name: string, detail: () => string): void {
  listen(question, () => apply(dispatch, window, [new NativeCustomEvent(name, { detail: detail() })]));
}

watchCauses();
const outgoing = watchOutgoing();
const owedTimers = watchTimers();
let workers = 0;
watchWorkers("Worker", () => workers++);
const polls = watchPolls();
const sockets = watchSockets();
// After the sockets are watched, so that a message is awaited from when it really goes.
const heldMessages = holdMessages(listen, deferMessage);
answer(
  signal.ASK_STATUS,
  signal.STATUS,
  () => `${action.isLoad ? 0 : owedTimers()} ${unseenChangeCount()} ${outgoing()}`,
);
answer(signal.ASK_PENDING, signal.PENDING, () =>
  [`${action.isLoad ? owedTimers() : 0} ${sockets()} ${heldMessages()} ${pendingSaves()} ${workers}`, ...polls()].join(
    "\n",
  ),
);
muteDialogsWhenAsked();
watchElements();
watchSecrets();
watchThrown();
serveEditors();
serveFiles();
