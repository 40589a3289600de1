// Lets files in through `showOpenFilePicker`, and out of a `blob:` address that the page has revoked.

import * as signal from "../../shared/signals";
import { type Callable, watchResult } from "./intercept";
import { listen } from "./listeners";

// Taken now, because the page may replace any of them later.
const { apply } = Reflect;
const { Proxy: NativeProxy, CustomEvent: NativeCustomEvent } = window;

const KEPT_BLOBS = 3;

/** A handle that reads a file, and cannot write it back. */
function handleOf(file: File): object {
  const permission = async (options?: { mode?: string }): Promise<string> =>
    options?.mode === "readwrite" ? "denied" : "granted";
  const handle: object = {
    kind: "file",
    name: file.name,
    getFile: async () => file,
    isSameEntry: async (other: unknown) => other === handle,
    queryPermission: permission,
    requestPermission: permission,
    createWritable: () => Promise.reject(new DOMException("The file is read-only.", "NotAllowedError")),
  };
  return Object.setPrototypeOf(handle, FileSystemFileHandle.prototype);
}

function pickThroughInput(multiple: boolean): Promise<object[]> {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple });
  return new Promise((resolve, reject) => {
    input.onchange = () => resolve([...(input.files ?? [])].map(handleOf));
    input.oncancel = () => reject(new DOMException("The user aborted a request.", "AbortError"));
    input.click();
  });
}

/** While file choosers come to the server, Chromium aborts this picker. That of an input can be answered. */
function serveFilePicker(): void {
  const owner = window as { showOpenFilePicker?: Callable };
  if (!owner.showOpenFilePicker) return;
  owner.showOpenFilePicker = new NativeProxy(owner.showOpenFilePicker, {
    apply: (target, self, parameters) =>
      (apply(target, self, parameters) as Promise<unknown>).catch((error: Error) => {
        if (!error.message.includes("Intercepted")) throw error;
        return pickThroughInput(Boolean(parameters[0]?.multiple));
      }),
  });
}

function keepDocuments(): void {
  const kept: { url: unknown; blob: unknown }[] = [];
  watchResult(URL, "createObjectURL", ([blob], url) => {
    if ((blob as Blob).type === "application/pdf" && kept.push({ url, blob }) > KEPT_BLOBS) kept.shift();
  });
  listen(signal.ASK_BLOB, (event) => {
    const found = kept.find(({ url }) => url === (event as CustomEvent).detail);
    if (found) dispatchEvent(new NativeCustomEvent(signal.BLOB, { detail: found.blob }));
  });
}

export function serveFiles(): void {
  serveFilePicker();
  keepDocuments();
}
