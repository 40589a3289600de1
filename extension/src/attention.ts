// Tells the person that a question waits: in the tab's title, in the header, and on the desktop if they wish.
import type { Question } from "./api";
import { byId, say } from "./dom";

const WISH = "notify";
const told = new Map<number, Notification | undefined>();

function notifies(): boolean {
  return "Notification" in window && Notification.permission === "granted" && localStorage.getItem(WISH) !== null;
}

function firstUnseen(): Element | undefined {
  const below = byId("top").getBoundingClientRect().bottom;
  return [...document.querySelectorAll(".question:not(.ended)")].find((card) => {
    const { top, bottom } = card.getBoundingClientRect();
    return bottom < below + 60 || top > innerHeight - 60;
  });
}

function pointToCards(): void {
  byId("waiting").hidden = !firstUnseen();
}

export function watchForAttention(): void {
  const wish = byId("notify") as HTMLInputElement;
  wish.checked = notifies();
  wish.addEventListener("change", async () => {
    if (wish.checked && "Notification" in window && (await Notification.requestPermission()) === "granted")
      localStorage.setItem(WISH, "");
    else localStorage.removeItem(WISH);
    wish.checked = notifies();
  });
  // The page never scrolls by itself: the person may be aiming at something.
  byId("waiting").addEventListener("click", () => firstUnseen()?.scrollIntoView());
  addEventListener("scroll", pointToCards);
}

export function callAttention(questions: Question[]): void {
  const count = questions.length;
  document.title = count ? `(${count}) Porthole` : "Porthole";
  say(byId("waiting"), `${count} waiting`);
  pointToCards();
  for (const [id, notification] of told) {
    if (questions.some((question) => question.id === id)) continue;
    notification?.close();
    told.delete(id);
  }
  for (const { id, message, asker } of questions.filter(({ id }) => !told.has(id))) {
    const body = message.split("\n")[0];
    const notification =
      notifies() && !document.hasFocus() ? new Notification(`Porthole: ${asker}`, { body }) : undefined;
    notification?.addEventListener("click", () => focus());
    told.set(id, notification);
  }
}
