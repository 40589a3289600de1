// The steps that the person is recording, and saving them as a workflow.
import { byId, element, say } from "../dom";
import type { News, Order, Recording } from "./protocol";

export function wireRecorder(order: (order: Order) => void): void {
  byId("record").addEventListener("click", () => order({ do: "record" }));
  byId("discard").addEventListener("click", () => order({ do: "discard" }));
  byId("recording").addEventListener("submit", (event) => {
    event.preventDefault();
    order({ do: "save", name: (byId("flow-name") as HTMLInputElement).value });
  });
}

export function showRecording(recording: Recording | null, isTaken: boolean): void {
  byId("record").hidden = !isTaken || recording !== null;
  byId("recording").hidden = !recording;
  say(byId("recording-state"), recording?.running ? "Recording" : "Recorded, and not saved yet");
  say(byId("recording-problem"), recording?.problem ?? "");
  byId("steps").replaceChildren(...(recording?.steps ?? []).map((step) => element("li", "", step)));
}

export function savedWords({ path, secrets }: NonNullable<News["saved"]>): string {
  const names = secrets.map((name) => `PORTHOLE_SECRET_${name}`).join(" and ");
  return `Saved as ${path}.${names ? ` It holds no password: a replay needs ${names}.` : ""}`;
}
