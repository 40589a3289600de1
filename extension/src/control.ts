// The control page's script, which the server embeds.

import { type Call, ControlApi, type Grant } from "./api";
import { button, byId, element, follow, reconcile } from "./cards";

const MANNERS: Record<string, string> = {
  control_page: "you, here",
  elicitation: "you, in the client",
  mrtr: "you, in the client",
  terminal: "you, in the terminal",
  test_origin: "TEST_ORIGINS",
  remembered: "your earlier answer",
  preauth: "PREAUTH",
  scope: "CONSENT=full",
  token: "a confirm_token",
};

function row(call: Call): HTMLElement {
  const gated = call.approvals.filter(({ manner }) => manner !== "free");
  const approvals = gated.map((it) =>
    element(
      "div",
      "",
      `${it.grant ? `your grant ${it.grant}` : (MANNERS[it.manner] ?? it.manner)}${it.class ? ` (${it.class})` : ""}`,
    ),
  );
  return element(
    "tr",
    "",
    element("td", "time", new Date(call.time).toLocaleTimeString()),
    element("td", "", element("strong", "", call.tool), element("div", "", call.arguments)),
    element("td", "", call.page ?? "", element("div", "", call.url ?? "")),
    element("td", "", ...approvals),
    element("td", call.outcome === "ok" ? "ok" : "refused", call.outcome.toLowerCase().replaceAll("_", " ")),
  );
}

function grantCard(grant: Grant): HTMLElement {
  const since = element("div", "aside", `Grant ${grant.id}, since ${new Date(grant.since).toLocaleDateString()}`);
  const revoke = button("Revoke", "", async () => ControlApi.at(location.href)?.revoke(grant));
  return element("article", "card loan", element("div", "", element("strong", "", grant.covers), since), revoke);
}

follow(
  async () => ControlApi.at(location.href),
  "Not connected. Open the whole address that Porthole printed when it last started.",
  (state) => {
    document.title = state?.questions.length ? `(${state.questions.length}) Porthole` : "Porthole";
    if (!state) return;
    reconcile(byId("grants"), state.grants, grantCard);
    byId("grants-note").textContent = state.grants_note;
    reconcile(byId("calls"), state.calls, row);
  },
);
