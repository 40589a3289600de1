// The hooks' listeners on the window. `document.open()` removes every listener, so they are put back after it.

// Taken now, because the page may replace any of them later.
const { apply } = Reflect;
const { addEventListener } = EventTarget.prototype;

const listeners: unknown[][] = [];

export function listen(type: string, listener: (event: Event) => unknown, capture = false): void {
  listeners[listeners.length] = [type, listener, capture];
  apply(addEventListener, window, [type, listener, capture]);
}

function listenAgain(): void {
  for (let index = 0; index < listeners.length; index++) apply(addEventListener, window, listeners[index] ?? []);
}

// Opening a document also removes its children, and an observer outlasts that.
new MutationObserver(listenAgain).observe(document, { childList: true });
