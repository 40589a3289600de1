// The toolbar popup.
import { byId, follow } from "./cards";
import { pair, paired } from "./pairing";

const address = byId("address") as HTMLInputElement;

address.addEventListener("input", () => address.setCustomValidity(""));
byId("pairing").addEventListener("submit", async (event) => {
  event.preventDefault();
  if (await pair(address.value)) return;
  address.setCustomValidity("No control page answers at this address. Paste all of it, with the part after the #.");
  address.reportValidity();
});

follow(paired, "Not connected", (state) => {
  byId("pairing").hidden = state !== undefined;
  byId("paired").hidden = state === undefined;
});
