// What the parity check runs, and the differences that it accepts.

export const FIXTURE = new Map([
  [
    "shop",
    `<!doctype html><title>Shop</title><link rel="icon" href="data:,"><h1>Shop</h1>
    <button onclick="say('Added'); console.log('added an anvil'); fetch('/stock')">Add</button>
    <button onmouseenter="say('A tip')">Tip</button>
    <button onclick="say(confirm('Go on?') ? 'Went on' : 'Stayed')">Ask</button>
    <label>Name <input id="name" onkeydown="say('Key ' + event.key)"></label>
    <label>Gift <input id="gift" type="checkbox"></label>
    <label>Size <select id="size"><option>Small<option>Large</select></label>
    <label>Photo <input id="photo" type="file" onchange="say(this.files[0].name)"></label>
    <p id="anvil" draggable="true">Anvil</p>
    <p id="basket" ondragover="event.preventDefault()"
      ondrop="event.preventDefault(); say('Dropped ' + event.dataTransfer.getData('text/plain'))">Basket</p>
    <p role="status" id="said"></p>
    <script>function say(words) { said.textContent = words; localStorage.said = words; }</script>`,
  ],
  ["stock", "12 in stock"],
  ["help", `<!doctype html><title>Help</title><link rel="icon" href="data:,"><h1>Help</h1>`],
]);

/** Each step's tool, its arguments, and something that its answer must hold. */
export function steps(site: string): [string, object, string][] {
  const gift = { name: "Gift", type: "checkbox", target: "#gift", value: "true" };
  return [
    ["browser_navigate", { url: `${site}/shop` }, 'button "Add" [ref=e3]'],
    ["browser_snapshot", {}, 'heading "Shop"'],
    ["browser_click", { element: "Add", target: "e3" }, "Added"],
    ["browser_click", { target: "e999" }, "Ref e999 not found"],
    ["browser_click", {}, "Invalid arguments"],
    ["browser_hover", { target: "getByRole('button', { name: 'Tip' })" }, "A tip"],
    ["browser_type", { target: "#name", text: "Ada" }, "fill('Ada')"],
    ["browser_press_key", { key: "ArrowLeft" }, "press('ArrowLeft')"],
    ["browser_fill_form", { fields: [gift, { name: "Name", type: "textbox", target: "#name", value: "Bo" }] }, "Bo"],
    ["browser_select_option", { target: "#size", values: ["Large"] }, 'option "Large" [selected]'],
    ["browser_drag", { startTarget: "#anvil", endTarget: "#basket" }, "Dropped"],
    ["browser_drop", { target: "#basket", data: { "text/plain": "a rope" } }, "Dropped a rope"],
    ["browser_click", { target: "e5" }, '"confirm" dialog'],
    ["browser_click", { target: "e3" }, "does not handle the modal state"],
    ["browser_handle_dialog", { accept: true }, ""],
    ["browser_wait_for", { text: "Went on" }, "Waited for Went on"],
    ["browser_click", { target: "#photo" }, "File chooser"],
    ["browser_file_upload", { paths: ["FOLDER/out/note.txt"] }, "status [ref="],
    ["browser_find", { text: "note.txt" }, "note.txt"],
    ["browser_evaluate", { function: "() => innerWidth" }, "1000"],
    ["browser_run_code_unsafe", { code: "async (page) => page.title()" }, '"Shop"'],
    ["browser_console_messages", { level: "debug" }, "Total messages: 1"],
    ["browser_network_requests", {}, "/stock => [200]"],
    ["browser_network_request", { index: 2, part: "response-body" }, "12 in stock"],
    ["browser_resize", { width: 800, height: 600 }, "setViewportSize"],
    ["browser_emulate_media", { colorScheme: "dark" }, "dark"],
    ["browser_take_screenshot", {}, "out/page-TIME.png"],
    ["browser_tabs", { action: "new", url: `${site}/help` }, "1: (current) [Help]"],
    ["browser_tabs", { action: "select", index: 0 }, "0: (current) [Shop]"],
    ["browser_tabs", { action: "close", index: 1 }, "0: (current) [Shop]"],
    ["browser_navigate", { url: `${site}/help` }, 'heading "Help"'],
    ["browser_navigate_back", {}, "Page Title: Shop"],
    ["browser_close", {}, "No open tabs"],
    ["browser_tabs", { action: "list" }, "about:blank"],
  ];
}

interface Explained {
  subject: RegExp;
  /** Holds for this difference and no other. */
  fits(upstream: unknown, porthole: unknown): boolean;
  why: string;
}

function differOnlyIn(keys: string[], ...tools: unknown[]): boolean {
  return (
    new Set(tools.map((tool) => JSON.stringify(tool, (key, value) => (keys.includes(key) ? undefined : value))))
      .size === 1
  );
}

export const EXPLAINED: Explained[] = [
  {
    subject: /list: (bridge|binary)_info$/,
    fits: (upstream) => upstream === null,
    why: "Porthole's own tool.",
  },
  {
    subject: /list: browser_(find|tabs)$/,
    fits: (upstream, porthole) => differOnlyIn(["maxResults", "filename", "isolatedContext"], upstream, porthole),
    why: "The pinned driver is newer than the one in 0.0.82, and has added optional arguments.",
  },
  {
    subject: /list: browser_wait_for$/,
    fits: (upstream, porthole) => differOnlyIn(["description"], upstream, porthole),
    why: "The pinned driver is newer than the one in 0.0.82, and describes how `time` and the texts combine.",
  },
];
