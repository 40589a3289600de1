// The control page's script, which the server embeds.

import { type Call, ControlApi, type Grant, type Remembered } from "./api";
import { callAttention, watchForAttention } from "./attention";
import { follow } from "./cards";
import { button, byId, element, reconcile, say } from "./dom";
import { LiveView } from "./live/view";

const LOST = "This page is disconnected, so it cannot show what waits. Run `porthole control` to open the current one.";

const api = (): ControlApi | undefined => ControlApi.at(location.href);

function callLine(call: Call): HTMLElement {
  const time = new Date(call.time);
  const when = time.toDateString() === new Date().toDateString() ? time.toLocaleTimeString() : time.toLocaleString();
  const aside = (parts: (string | null)[]): HTMLElement => element("div", "aside", parts.filter(Boolean).join(" · "));
  return element(
    "li",
    "",
    element("div", "deed", element("strong", "", call.tool), ` ${call.target ?? ""}`),
    element("div", `outcome ${call.is_good ? "ok" : "refused"}`, call.outcome),
    ...[call.arguments, ...call.writes, ...call.decisions]
      .filter(Boolean)
      .map((line) => element("div", "detail", line)),
    aside([when, call.place, call.url]),
  );
}

function revocable(covers: string, aside: string, revoke: () => unknown): HTMLElement {
  const words = element("div", "", element("strong", "", covers), element("div", "aside", aside));
  return element("article", "card loan", words, button("Revoke", "", revoke));
}

function grantCard(grant: Grant): HTMLElement {
  const since = `Grant ${grant.id}, since ${new Date(grant.since).toLocaleDateString()}`;
  return revocable(grant.covers, since, () => api()?.revoke(grant));
}

function rememberedCard(it: Remembered): HTMLElement {
  const left = it.minutes_left === null ? "" : `, ${it.minutes_left} min left`;
  return revocable(it.covers, `For ${it.client}${left}`, () => api()?.forget(it));
}

const view = new LiveView(api);
watchForAttention();
follow(
  async () => api(),
  LOST,
  (state) => {
    callAttention(state?.questions ?? []);
    document.body.classList.toggle("lost", !state);
    if (!state) return;
    view.connect();
    byId("lent").hidden = state.loans.length === 0;
    reconcile(byId("remembered"), state.remembered, rememberedCard);
    reconcile(byId("grants"), state.grants, grantCard);
    say(byId("grants-note"), state.grants_note ?? "");
    reconcile(byId("calls"), state.calls, callLine);
  },
  view,
);
