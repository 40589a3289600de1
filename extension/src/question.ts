// One question's card, from its arrival to the word on what became of it.
import type { ControlApi, Question } from "./api";
import { button, element, placeMark, say } from "./dom";

const TOPICS = { approval: "Approval", tab: "Tab request", help: "Help wanted" };
const QUOTE = "  > ";
/** After a card has moved, a click that was on its way to another one must not answer it. */
const SETTLE_MS = 600;
const LINGER_MS = 3000;
const MAX_COUNT = 1_000_000;
const TOO_LATE = "Too late: this question had been withdrawn, so your answer did nothing.";

/** For a page that has the live view. */
export interface Seat {
  takeOver(tab: number): void;
  /** Whether that tab was taken over. */
  handBack(tab: number): boolean;
  /** `time` is of `performance.now()`. */
  handedBackSince(tab: number, time: number): boolean;
}

function lines(message: string): HTMLElement[] {
  return message
    .split("\n")
    .slice(1)
    .map((line, index, all) =>
      line.startsWith(QUOTE)
        ? element("blockquote", "", line.slice(QUOTE.length))
        : element("p", all[index + 1]?.startsWith(QUOTE) ? "source" : "", line),
    );
}

export class QuestionCard {
  readonly root: HTMLElement;
  state: "waiting" | "answered" | "lapsed" = "waiting";
  private readonly clock = Object.assign(element("span", "clock"), { role: "timer" });
  private readonly choices = element("div", "choices");
  private readonly since = performance.now();
  private top = Number.NaN;
  private settling: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly question: Question,
    private readonly api: ControlApi,
    private readonly seat?: Seat,
  ) {
    const { topic, asker, page, message } = question;
    const heading = element("div", "topic", element("span", "", TOPICS[topic]), this.clock);
    const place = [asker, page?.name, page?.title].filter(Boolean).join(" · ");
    const where = element("div", "aside", element("strong", "", place), element("div", "", page?.url ?? ""));
    const title = element("h3", "", message.split("\n")[0] ?? "");
    this.offerChoices();
    if (seat && page && topic === "help")
      this.choices.prepend(button("Take over", "lead", () => seat.takeOver(page.id)));
    const picture = page && topic === "approval" ? [this.picture()] : [];
    this.root = element("article", "card question", heading, title, where, ...picture, ...this.values(), this.choices);
  }

  showTime(seconds: number | null): void {
    say(this.clock, seconds === null ? "" : `${Math.floor(seconds / 60)}:${`${seconds % 60}`.padStart(2, "0")} left`);
  }

  /** Its buttons stay enabled, since a disabled one would lose the keyboard's focus. */
  holdIfMoved(): void {
    const top = this.choices.offsetTop;
    if (top === this.top) return;
    this.top = top;
    const hold = (isHeld: boolean): void => {
      for (const choice of this.choices.querySelectorAll("button")) choice.ariaDisabled = `${isHeld}`;
    };
    hold(true);
    clearTimeout(this.settling);
    this.settling = setTimeout(hold, SETTLE_MS, false);
  }

  lapse(why: string): void {
    if (this.state !== "waiting") return;
    this.state = "lapsed";
    const { topic, page } = this.question;
    const isDone = topic === "help" && page !== null && this.seat?.handedBackSince(page.id, this.since) === true;
    this.end(isDone ? "You handed the tab back." : why, isDone ? "ok" : "refused", true);
  }

  private values(): HTMLElement[] {
    const { message, whole } = this.question;
    const values = element("div", "", ...lines(message));
    if (!whole) return [values];
    const more = button("Show all values", "quiet", () => {
      const isWhole = more.ariaExpanded !== "true";
      values.replaceChildren(...lines(isWhole ? whole : message));
      [more.ariaExpanded, more.textContent] = [`${isWhole}`, isWhole ? "Show less" : "Show all values"];
    });
    return [values, more];
  }

  /** Its room is kept from the start, so that the buttons do not move when it comes. */
  private picture(): HTMLElement {
    const holder = element("figure", "picture");
    void this.api.picture(this.question).then((picture) => {
      if (!picture) return holder.append(element("span", "aside", "The page cannot be pictured just now."));
      const { png, screen, mark: box } = picture;
      const [image, mark] = [element("img", ""), element("div", "mark")];
      Object.assign(image, { src: `data:image/png;base64,${png}`, alt: "The page, with its secrets covered" });
      placeMark(mark, box, screen.width, screen.height);
      const frame = element("div", "frame", image, mark);
      frame.style.setProperty("--ratio", `${screen.width / screen.height}`);
      holder.append(frame);
    });
    return holder;
  }

  private offerChoices(): void {
    const box = (): HTMLInputElement => Object.assign(element("input", ""), { type: "checkbox" });
    const [remember, keep] = [box(), box()];
    const count = Object.assign(element("input", "count"), { type: "number", min: "0", value: "0" });
    const choice = (label: string, agreed: boolean): HTMLElement => {
      const made = element("button", agreed ? "agree" : "", label);
      made.addEventListener("click", async ({ detail }) => {
        if (made.ariaDisabled === "true" || detail > 1 || this.state !== "waiting") return;
        this.state = "answered";
        const more = Math.min(Math.max(Math.floor(count.valueAsNumber) || 0, 0), MAX_COUNT);
        const verdict = { agreed, remember: remember.checked, keep: keep.checked, more };
        const { topic, page } = this.question;
        const handBack = (): boolean => topic === "help" && page !== null && this.seat?.handBack(page.id) === true;
        // Whoever has finished helping is finished with the tab. Handing it back is itself a yes.
        const wasInTime = (agreed && handBack()) || (await this.api.answer(this.question, verdict));
        if (!agreed) handBack();
        if (wasInTime) return this.end(`You answered: ${label}`, agreed ? "ok" : "refused", true);
        if (wasInTime === undefined) this.state = "lapsed";
        this.end(wasInTime === undefined ? "The server did not confirm your answer." : TOO_LATE, "refused", false);
      });
      return made;
    };
    const { offer, choices } = this.question;
    if (offer === "count") this.choices.append(element("label", "", "And ", count, " more like it in this script"));
    if (offer === "remember")
      this.choices.append(element("label", "", remember, " Remember"), element("label", "", keep, " Keep for good"));
    this.choices.append(choice(choices[0], false), choice(choices[1], true));
  }

  /** It keeps its size for a while, so that the next card does not slide under the pointer. */
  private end(words: string, tone: string, goesByItself: boolean): void {
    this.choices.style.minHeight = `${this.choices.offsetHeight}px`;
    this.choices.replaceChildren(element("strong", `ending ${tone}`, words));
    this.root.classList.add("ended");
    this.showTime(null);
    if (goesByItself) setTimeout(() => this.root.remove(), LINGER_MS);
    else this.choices.append(button("Dismiss", "", () => this.root.remove()));
  }
}
