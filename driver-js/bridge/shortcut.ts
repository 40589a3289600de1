// Takes a command of the reader straight to Chromium. The driver's own way for a selector takes three times as long, and
// first loads a large script of its own into each document.

const ENGINE = "porthole";
const KEY = 'globalThis[Symbol.for("porthole.engine")]';
const ASK = `(command) => ${KEY}.query(document, command).getAttribute()`;

/** The parts of the driver's own objects that are used here. */
interface Frame {
  _page: { browserContext: { selectors(): { _engines: Map<string, { source: string }> } } };
  context(world: "utility"): Promise<World>;
}

interface World {
  delegate: { _contextId?: number; _client?: { send(method: string, parameters: object): Promise<Answer> } };
  rawEvaluateJSON(expression: string): Promise<unknown>;
  raceAgainstContextDestroyed<T>(work: Promise<T>): Promise<T>;
}

interface Answer {
  result: { value?: unknown };
}

const engines = new WeakMap<World, Promise<unknown>>();

/** `undefined` leaves the selector to the driver, which also tries again in a new document and names each failure. */
export async function askReader(frame: Frame, selector: string): Promise<string | undefined> {
  const command = selector.slice(ENGINE.length + 1);
  if (!selector.startsWith(`${ENGINE}=`) || command.includes(">>")) return undefined;
  try {
    const world = await frame.context("utility");
    const { _client: chromium, _contextId: executionContextId } = world.delegate;
    const source = frame._page.browserContext.selectors()._engines.get(ENGINE)?.source;
    if (!chromium || !source) return undefined;
    if (!engines.has(world)) engines.set(world, world.rawEvaluateJSON(`void (${KEY} = ${source})`));
    await engines.get(world);
    const call = { functionDeclaration: ASK, arguments: [{ value: command }], executionContextId, userGesture: true };
    const { result } = await world.raceAgainstContextDestroyed(chromium.send("Runtime.callFunctionOn", call));
    return typeof result.value === "string" ? result.value : undefined;
  } catch {
    return undefined;
  }
}
