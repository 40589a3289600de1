// Keeps the count of waiting questions on the toolbar's badge.
import { POLL_MS } from "./api";
import { paired, pairWithOpenTab } from "./pairing";

let next: ReturnType<typeof setTimeout> | undefined;

async function count(): Promise<void> {
  const state = await (await paired())?.state();
  await chrome.action.setBadgeText({ text: state?.questions.length ? `${state.questions.length}` : "" });
  clearTimeout(next);
  // No tab can draw the extension away from a server that still answers.
  if (state) next = setTimeout(count, POLL_MS);
  else await pairWithOpenTab();
}

// The browser stops an idle worker, and each of these starts it again.
for (const event of [
  chrome.runtime.onStartup,
  chrome.alarms.onAlarm,
  chrome.tabs.onUpdated,
  chrome.storage.session.onChanged,
]) {
  event.addListener(() => void count());
}
void chrome.alarms.create("count", { periodInMinutes: 0.5 });
void chrome.action.setBadgeBackgroundColor({ color: "#0b6580" });
void count();
