// Keeps the count of waiting questions on the toolbar's badge, and lends the shared tabs.
import { POLL_MS } from "./api";
import { CAN_SHARE, followed } from "./pairing";
import { startSharing } from "./sharing/sharing";

let next: ReturnType<typeof setTimeout> | undefined;

async function count(): Promise<void> {
  const state = await (await followed())?.state();
  await chrome.action.setBadgeText({ text: state?.questions.length ? `${state.questions.length}` : "" });
  clearTimeout(next);
  if (state) next = setTimeout(count, POLL_MS);
}

// The browser stops an idle worker, and each of these starts it again.
for (const event of [chrome.runtime.onStartup, chrome.alarms.onAlarm]) event.addListener(() => void count());
chrome.storage.session.onChanged.addListener((changes) => "address" in changes && void count());
void chrome.alarms.create("count", { periodInMinutes: 0.5 });
void chrome.action.setBadgeBackgroundColor({ color: "#0b6580" });
void count();
if (CAN_SHARE) startSharing();
