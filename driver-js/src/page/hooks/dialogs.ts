// Keeps a page that is being left from opening dialogs, since each one would stop the navigation.

import * as signal from "../../shared/signals";
import { listen } from "./listeners";

// Taken now, because the page may replace any of them later.
const { assign } = Object;
const after = setTimeout.bind(window);

const MUTE_MS = 60_000;
const DISMISSED = { alert: () => undefined, confirm: () => false, prompt: () => null };

export function muteDialogsWhenAsked(): void {
  let own: object | undefined;
  // The page may stay after all.
  const restore = (): void => {
    assign(window, own);
    own = undefined;
  };
  listen(signal.START_ACTION, restore);
  listen(signal.MUTE_DIALOGS, () => {
    own ??= { alert, confirm, prompt };
    assign(window, DISMISSED);
    after(restore, MUTE_MS);
  });
}
