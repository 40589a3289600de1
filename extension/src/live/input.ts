// Turns the person's pointer, keys and pastes over the picture into input for its tab.
import type { Input, Point } from "./protocol";

const BUTTONS = ["left", "middle", "right"];
const MOVE_EVERY_MS = 30;
const LINE_PIXELS = 40;
/** Keys that do nothing alone, or that are a part of a character which comes as text. */
const SILENT = /^(Shift|Control|Alt|AltGraph|Meta|CapsLock|NumLock|Dead|Process|Unidentified)$/;

/** The browser may run on another system than the person's. */
function modifiers(event: MouseEvent | KeyboardEvent): string[] {
  const held = { ControlOrMeta: event.ctrlKey || event.metaKey, Alt: event.altKey, Shift: event.shiftKey };
  return Object.entries(held).flatMap(([name, isHeld]) => (isHeld ? [name] : []));
}

/** `place` gives the point of the tab that lies under a point of this page. */
export function passPointer(surface: HTMLElement, place: (at: Point) => Point, send: (input: Input) => void): void {
  const at = (event: MouseEvent): Point => place({ x: event.clientX, y: event.clientY });
  const press = (kind: "down" | "up", event: MouseEvent): void => {
    const button = BUTTONS[event.button];
    if (button) send({ kind, at: at(event), button, count: event.detail || 1, modifiers: modifiers(event) });
  };
  let [lastMove, resting] = [0, 0];
  // A tap ends in these two as well.
  surface.addEventListener("mousedown", (event) => {
    event.preventDefault();
    surface.focus({ preventScroll: true });
    clearTimeout(resting);
    press("down", event);
    addEventListener("mouseup", (up) => press("up", up), { once: true });
  });
  let finger: Point | undefined;
  surface.addEventListener("pointerdown", (event) => {
    finger = event.pointerType === "touch" ? at(event) : undefined;
  });
  surface.addEventListener("pointermove", (event) => {
    const [from, to] = [finger, at(event)];
    const move = (): void => {
      lastMove = event.timeStamp;
      finger = from && to;
      send(from ? { kind: "wheel", at: to, by: { x: from.x - to.x, y: from.y - to.y } } : { kind: "move", at: to });
    };
    clearTimeout(resting);
    if (event.timeStamp - lastMove < MOVE_EVERY_MS) resting = setTimeout(move, MOVE_EVERY_MS);
    else move();
  });
  const turn = (event: WheelEvent): void => {
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : LINE_PIXELS;
    send({ kind: "wheel", at: at(event), by: { x: event.deltaX * unit, y: event.deltaY * unit } });
  };
  surface.addEventListener("wheel", turn, { passive: false });
  surface.addEventListener("contextmenu", (event) => event.preventDefault());
}

/** The text area holds nothing for long. It is there for dead keys, input methods and a phone's keyboard. */
export function passKeys(area: HTMLTextAreaElement, send: (input: Input) => void): void {
  area.addEventListener("keydown", (event) => {
    const { key, ctrlKey, metaKey, altKey, shiftKey } = event;
    // Tab goes to the tab, so the keyboard needs another way out.
    if (key === "Escape" && shiftKey) return area.blur();
    const isCommand = (ctrlKey && !altKey) || metaKey;
    const pastes = (isCommand && key.toLowerCase() === "v") || (shiftKey && key === "Insert");
    if (event.isComposing || SILENT.test(key) || pastes || ([...key].length === 1 && !isCommand)) return;
    event.preventDefault();
    send({ kind: "key", chord: [...modifiers(event), key === " " ? "Space" : key].join("+") });
  });
  const flush = (): void => {
    if (area.value) send({ kind: "text", text: area.value });
    area.value = "";
  };
  area.addEventListener("input", (event) => (event as InputEvent).isComposing || flush());
  area.addEventListener("compositionend", flush);
  area.addEventListener("paste", (event) => {
    event.preventDefault();
    const text = event.clipboardData?.getData("text/plain");
    if (text) send({ kind: "paste", text });
  });
}
