// Runs in the page's own world before its scripts, and notes what an isolated world cannot see: click listeners,
// closed shadow roots, former password fields, and the timers that an action starts.
// A page can lie to these hooks, so nothing that grants an action depends on them.

import * as signal from "../../shared/signals";
import { unseenChangeCount, watchElements } from "./elements";
import { listen } from "./listeners";
import { watchOutgoing } from "./outgoing";
import { watchSecrets } from "./secrets";
import { watchTimers } from "./timers";

// Taken now, because the page may replace any of them later.
const { apply } = Reflect;
const { dispatchEvent: dispatch } = EventTarget.prototype;
const { CustomEvent: NativeCustomEvent } = window;

const outgoing = watchOutgoing();
const owedTimers = watchTimers();
listen(signal.ASK_STATUS, () =>
  apply(dispatch, window, [
    new NativeCustomEvent(signal.STATUS, { detail: `${owedTimers()} ${unseenChangeCount()} ${outgoing()}` }),
  ]),
);
watchElements();
watchSecrets();
