// The toolbar popup.
import { ControlApi, type State } from "./api";
import { follow } from "./cards";
import { button, byId, element, reconcile } from "./dom";
import { CAN_SHARE, followed, pair, pairing, whyNotShareable } from "./pairing";

const share = byId("share") as HTMLButtonElement;
let state: State | undefined;
/** The tab as it was last drawn: a click is about that one, whatever it has become since. */
let front: ChromeTab | undefined;

async function attempt(work: Promise<unknown>): Promise<void> {
  byId("problem").textContent = await work.then(
    () => "",
    (error: Error) => error.message,
  );
  await draw();
}

async function ask(wish: Wish): Promise<void> {
  const problem = await chrome.runtime.sendMessage(wish);
  if (problem) throw new Error(problem);
}

function sharedCard({ id, title, url = "" }: Pick<ChromeTab, "id" | "title" | "url">): HTMLElement {
  const name = element("div", "", element("strong", "", title || "A new tab"), element("div", "aside", url));
  const takeBack = button("Take back", "", () => attempt(ask({ to: "take back", tabId: id })));
  return element("article", "card loan", name, takeBack);
}

async function draw(): Promise<void> {
  const [tabs, [active], { shared = [] }, { address }, paired] = await Promise.all([
    chrome.tabs.query({}),
    chrome.tabs.query({ active: true, currentWindow: true }),
    chrome.storage.session.get("shared"),
    chrome.storage.session.get("address"),
    pairing(),
  ]);
  front = active;
  const isShared = (tab: ChromeTab): boolean => shared.some(([id]) => id === tab.id);
  const isOffered = ControlApi.at(front?.url) !== undefined && front?.url !== address;
  byId("offer").hidden = !isOffered;
  byId("pairing").hidden = isOffered || state !== undefined || paired !== undefined;
  byId("paired").hidden = state === undefined;
  byId("no-sharing").hidden = !CAN_SHARE || paired !== undefined;
  byId("sharing").hidden = paired === undefined;
  const refusal = front && (isShared(front) ? "This tab is shared." : whyNotShareable(front));
  share.disabled = !front || refusal !== undefined;
  share.title = refusal ?? `The agent can then read “${front?.title}” and act in it, signed in as you.`;
  const listed = tabs.filter(isShared).map(({ id, title, url }) => ({ id, title, url }));
  reconcile(byId("shared"), listed, sharedCard);
}

byId("pair").addEventListener("click", () => void attempt(pair(front?.url ?? "")));
byId("pairing").addEventListener("submit", (event) => {
  event.preventDefault();
  void attempt(pair((byId("address") as HTMLInputElement).value));
});
share.addEventListener("click", () => front && void attempt(ask({ to: "share", tabId: front.id })));
byId("unpair").addEventListener("click", () => void attempt(ask({ to: "unpair" })));

follow(followed, "No agent is connected", (latest) => {
  state = latest;
  void draw();
});
