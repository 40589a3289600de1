// The live view: the tabs, the picture of one of them, and Take over and Hand back.
import type { ControlApi } from "../api";
import { button, byId, element, placeMark, reconcile, say } from "../dom";
import { passKeys, passPointer } from "./input";
import { dialogBox, optionList } from "./overlays";
import type { Input, News, Order, Point, Tab, View } from "./protocol";
import { savedWords, showRecording, wireRecorder } from "./recorder";

const NO_VIEW: View = { tabs: [], shown: null, mark: null, dialog: null, recording: null };
const DRIVING = "The agent waits. Your pointer, keys and pastes go to the tab; Shift+Esc frees the keyboard.";

export class LiveView {
  private socket: WebSocket | undefined;
  private view = NO_VIEW;
  private lastHandBack: { tabs: number[]; time: number } | undefined;
  private pinned: number | null = null;
  /** Of the picture that shows, which is what the person aims at. */
  private drawn: { tab: number; width: number; height: number } | undefined;
  private readonly image = byId("frame") as HTMLImageElement;
  private readonly surface = byId("surface") as HTMLTextAreaElement;
  private readonly address = byId("location") as HTMLInputElement;

  constructor(private readonly api: () => ControlApi | undefined) {
    const send = (input: Input): void => this.send(input);
    passPointer(this.surface, (at) => this.place(at), send);
    passKeys(this.surface, send);
    wireRecorder((order) => this.order(order));
    byId("take-over").addEventListener("click", () => this.view.shown !== null && this.takeOver(this.view.shown));
    byId("hand-back").addEventListener("click", () => this.handAllBack());
    byId("follow").addEventListener("click", () => this.watch(null));
    for (const kind of ["back", "reload"] as const) byId(kind).addEventListener("click", () => send({ kind }));
    this.address.addEventListener("keydown", ({ key }) => {
      if (key !== "Enter") return;
      send({ kind: "open", address: this.address.value });
      this.surface.focus({ preventScroll: true });
    });
    // A browser is filmed only while someone can see it.
    document.addEventListener("visibilitychange", () => (document.hidden ? this.socket?.close() : this.connect()));
    this.connect();
  }

  connect(): void {
    if (document.hidden || (this.socket && this.socket.readyState <= WebSocket.OPEN)) return;
    this.socket = this.api()?.live();
    this.socket?.addEventListener("open", () => this.watch(this.pinned));
    this.socket?.addEventListener("message", ({ data }) => void this.hear(JSON.parse(data)));
  }

  /** The view then follows the person, into the windows that they open. */
  takeOver(tab: number): void {
    this.order({ do: "watch", tab });
    this.order({ do: "take_over", tab });
    this.pinned = null;
    byId("live").scrollIntoView({ block: "nearest" });
  }

  handBack(tab: number): boolean {
    const isTaken =
      this.socket?.readyState === WebSocket.OPEN && this.view.tabs.some((it) => it.id === tab && it.taken);
    if (isTaken) this.handAllBack();
    return isTaken;
  }

  handedBackSince(tab: number, time: number): boolean {
    return this.lastHandBack !== undefined && this.lastHandBack.time > time && this.lastHandBack.tabs.includes(tab);
  }

  private handAllBack(): void {
    this.lastHandBack = { tabs: this.view.tabs.filter((it) => it.taken).map((it) => it.id), time: performance.now() };
    this.order({ do: "hand_back" });
  }

  private watch(tab: number | null): void {
    this.pinned = tab;
    this.order({ do: "watch", tab });
    byId("follow").hidden = tab === null;
  }

  private order(order: Order): void {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(order));
  }

  private send(input: Input): void {
    const tab = input.kind === "dialog" ? this.view.shown : this.drawn?.tab;
    if (input.kind !== "move" && input.kind !== "up") {
      say(byId("news"), "");
      byId("overlay").querySelector(".options")?.remove();
    }
    if (typeof tab === "number") this.order({ do: "input", tab, input });
  }

  private place({ x, y }: Point): Point {
    const box = this.image.getBoundingClientRect();
    const scale = (this.drawn?.width ?? 0) / box.width;
    return { x: (x - box.x) * scale, y: (y - box.y) * scale };
  }

  private async hear({ view, frame, tab, options, problem, saved }: News): Promise<void> {
    if (view) this.show(view);
    if (options) byId("overlay").replaceChildren(optionList(options, (input) => this.send(input)));
    if (problem || saved) say(byId("news"), saved ? savedWords(saved) : (problem ?? ""));
    if (!frame || tab === undefined) return;
    this.image.src = `data:image/jpeg;base64,${frame.data}`;
    await this.image.decode().catch(() => {});
    this.drawn = { tab, width: frame.viewportWidth, height: frame.viewportHeight };
    this.showScreen();
    this.order({ do: "drawn" });
  }

  private show(view: View): void {
    const was = this.view;
    this.view = view;
    const tab = view.tabs.find(({ id }) => id === view.shown);
    const [isTaken, wasTaken] = [tab?.taken ?? false, !this.surface.hidden];
    const tabs = view.tabs.map((it) => ({ ...it, isShown: it === tab }));
    reconcile(byId("tabs"), tabs, (it) => this.tabButton(it, it.isShown));
    if (document.activeElement !== this.address || !isTaken) this.address.value = tab?.url ?? "";
    this.address.readOnly = !isTaken;
    for (const id of ["surface", "back", "reload"]) byId(id).hidden = !isTaken;
    byId("bar").hidden = !tab;
    byId("take-over").hidden = isTaken;
    byId("hand-back").hidden = !view.tabs.some(({ taken }) => taken);
    byId("live").classList.toggle("taken", isTaken);
    say(byId("driving"), isTaken ? DRIVING : "");
    if (isTaken && !wasTaken) this.surface.focus({ preventScroll: true });
    if (isTaken && this.pinned === null) this.watch(null);
    if (
      isTaken !== wasTaken ||
      view.shown !== was.shown ||
      JSON.stringify(view.dialog) !== JSON.stringify(was.dialog)
    ) {
      const send = isTaken ? (input: Input): void => this.send(input) : undefined;
      byId("overlay").replaceChildren(...(view.dialog ? [dialogBox(view.dialog, send)] : []));
    }
    showRecording(view.recording, isTaken);
    this.showScreen();
  }

  private showScreen(): void {
    const drawn = this.drawn?.tab === this.view.shown ? this.drawn : undefined;
    byId("screen").hidden = !drawn;
    byId("no-screen").hidden = drawn !== undefined;
    say(byId("no-screen"), this.view.shown === null ? "The agent has no tab open." : "Waiting for the tab to draw.");
    if (!drawn) return;
    byId("screen").style.setProperty("--ratio", `${drawn.width / drawn.height}`);
    placeMark(byId("mark"), this.view.mark, drawn.width, drawn.height);
  }

  private tabButton({ id, session, page, title, url }: Tab, isShown: boolean): HTMLElement {
    const made = button("", "tab", () => this.watch(id));
    made.append(
      element("span", "", title || url.replace(/^https?:\/\//, "")),
      element("span", "aside", `${session} · ${page}`),
    );
    made.ariaCurrent = `${isShown}`;
    return made;
  }
}
