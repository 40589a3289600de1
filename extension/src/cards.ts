// Draws the questions and the lent tabs, for the control page and the popup. Every word goes in as a text node.
import { type ControlApi, type Loan, POLL_MS, type Question, type State } from "./api";

const TOPICS = { approval: "Approval", tab: "Tab request", help: "Help wanted" };
const QUOTE = "  > ";
/** After cards have moved, a click that was on its way to another one must not agree to anything. */
const SETTLE_MS = 600;
const MAX_COUNT = 1_000_000;

let settling: ReturnType<typeof setTimeout> | undefined;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

export function byId(id: string): HTMLElement {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

export function button(label: string, className: string, act: () => Promise<void>): HTMLButtonElement {
  const made = element("button", className, label);
  made.addEventListener("click", () => void act());
  return made;
}

function questionCard(question: Question, api: ControlApi, refresh: () => Promise<void>): HTMLElement {
  const [title = "", ...lines] = question.message.split("\n");
  const draw = (line: string, index: number): HTMLElement =>
    line.startsWith(QUOTE)
      ? element("blockquote", "", line.slice(QUOTE.length))
      : element("p", lines[index + 1]?.startsWith(QUOTE) ? "source" : "", line);
  const box = (): HTMLInputElement => Object.assign(element("input", ""), { type: "checkbox" });
  const [remember, keep] = [box(), box()];
  const count = Object.assign(element("input", "count"), { type: "number", min: "0", value: "0" });
  const answer = (agreed: boolean) => () => {
    const more = Math.min(Math.max(Math.floor(count.valueAsNumber) || 0, 0), MAX_COUNT);
    return api.answer(question, { agreed, remember: remember.checked, keep: keep.checked, more }).then(refresh);
  };
  const [refuse, agree] = question.choices;
  const choices = element("div", "choices", button(refuse, "", answer(false)), button(agree, "agree", answer(true)));
  if (question.offer === "count") choices.prepend(element("label", "", "And ", count, " more like it in this script"));
  if (question.offer === "remember")
    choices.prepend(element("label", "", remember, " Remember"), element("label", "", keep, " Keep for good"));
  const heading = [element("div", "topic", TOPICS[question.topic]), element("h3", "", title)];
  return element("article", "card question", ...heading, ...lines.map(draw), choices);
}

function loanCard(loan: Loan, api: ControlApi, refresh: () => Promise<void>): HTMLElement {
  const name = element("strong", "", loan.title || `Tab ${loan.page}`);
  const takeBack = button("Take back", "", () => api.takeBack(loan).then(refresh));
  return element("article", "card loan", element("div", "", name, element("div", "aside", loan.url)), takeBack);
}

/** Keeps what has not changed, with its focus and its ticks. Returns whether anything did change. */
export function reconcile<Item>(holder: HTMLElement, items: Item[], draw: (item: Item) => HTMLElement): boolean {
  const wanted = new Map(items.map((item) => [JSON.stringify(item), item]));
  const shown = new Map([...holder.children].map((child) => [(child as HTMLElement).dataset.key ?? "", child]));
  const gone = [...shown].filter(([key]) => !wanted.has(key));
  for (const [, child] of gone) child.remove();
  const kept = holder.children.length;
  [...wanted].forEach(([key, item], index) => {
    if (shown.has(key)) return;
    const made = draw(item);
    made.dataset.key = key;
    holder.insertBefore(made, holder.children[index] ?? null);
  });
  return gone.length > 0 || kept < wanted.size;
}

function holdAgreement(holder: HTMLElement): void {
  const disable = (disabled: boolean): void => {
    for (const agree of holder.querySelectorAll<HTMLButtonElement>(".agree")) agree.disabled = disabled;
  };
  disable(true);
  clearTimeout(settling);
  settling = setTimeout(disable, SETTLE_MS, false);
}

/** Keeps the document current. `lost` is the status while no server answers; `also` draws the rest of the page. */
export function follow(find: () => Promise<ControlApi | undefined>, lost: string, also: (state?: State) => void): void {
  const refresh = async (): Promise<void> => {
    const api = await find();
    const state = await api?.state();
    const [status, questions, loans] = [byId("status"), byId("questions"), byId("loans")];
    const words = state ? `Connected, ${state.acting ? "acting allowed" : "read-only"}` : lost;
    if (status.textContent !== words) status.textContent = words;
    status.classList.toggle("connected", state !== undefined);
    if (api) {
      if (reconcile(questions, state?.questions ?? [], (it) => questionCard(it, api, refresh)))
        holdAgreement(questions);
      reconcile(loans, state?.loans ?? [], (it) => loanCard(it, api, refresh));
    }
    also(state);
  };
  const poll = (): void => void refresh().finally(() => setTimeout(poll, POLL_MS));
  document.addEventListener("visibilitychange", () => void refresh());
  poll();
}
