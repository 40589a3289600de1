// Keeps the questions and the lent tabs current, for the control page and the popup.
import { type ControlApi, type Loan, POLL_MS, type State } from "./api";
import { button, byId, element, reconcile, say } from "./dom";
import { QuestionCard, type Seat } from "./question";

const NOTHING = "Nothing needs your answer.";
const LAPSED = "No longer waiting: it was answered elsewhere, ran out of time, or lost its page.";

const cards = new Map<string, QuestionCard>();

function loanCard(loan: Loan, api: ControlApi, refresh: () => Promise<void>): HTMLElement {
  const name = element("strong", "", loan.title || `Tab ${loan.page}`);
  const takeBack = button("Take back", "", () => api.takeBack(loan).then(refresh));
  return element("article", "card loan", element("div", "", name, element("div", "aside", loan.url)), takeBack);
}

function holdMovedCards(): void {
  for (const card of cards.values()) card.holdIfMoved();
}

/** A new card goes last, so that none moves. */
function showQuestions(api: ControlApi | undefined, state?: State, seat?: Seat): void {
  const waiting = new Map(state?.questions.map((question) => [`${api?.origin} ${question.id}`, question]));
  for (const [key, card] of cards) {
    if (!waiting.has(key)) card.lapse(state ? LAPSED : "The server is gone, and this question with it.");
    if (!waiting.has(key) && !card.root.isConnected) cards.delete(key);
  }
  for (const [key, question] of waiting) {
    // The server was only slow to answer.
    if (cards.get(key)?.state === "lapsed") cards.get(key)?.root.remove();
    if (api && (cards.get(key)?.state ?? "lapsed") === "lapsed") {
      const card = new QuestionCard(question, api, seat);
      cards.set(key, card);
      byId("questions").append(card.root);
    }
    if (cards.get(key)?.state === "waiting") cards.get(key)?.showTime(question.seconds_left);
  }
  holdMovedCards();
}

/** Keeps the document current. `lost` is said while no server answers; `also` draws the rest of the page. */
export function follow(
  find: () => Promise<ControlApi | undefined>,
  lost: string,
  also: (state?: State) => void,
  seat?: Seat,
): void {
  const refresh = async (): Promise<void> => {
    const api = await find();
    const state = await api?.state();
    say(byId("status"), state ? `Connected, ${state.acting ? "acting allowed" : "read-only"}` : "Disconnected");
    byId("status").classList.toggle("connected", state !== undefined);
    byId("questions").dataset.empty = state ? NOTHING : lost;
    showQuestions(api, state, seat);
    if (api) reconcile(byId("loans"), state?.loans ?? [], (it) => loanCard(it, api, refresh));
    also(state);
  };
  const poll = (): void => void refresh().finally(() => setTimeout(poll, POLL_MS));
  new ResizeObserver(holdMovedCards).observe(byId("questions"));
  document.addEventListener("visibilitychange", () => void refresh());
  poll();
}
