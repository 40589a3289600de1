// The one way out of the sandbox: a request to the server, which blocks until it is answered.
// `src/script/requests.rs` lists the requests.

export type Send = (request: string) => string;

interface Refused {
  number: number;
  code: string;
  reason: string | null;
  message: string;
}

/** The line of the script that is running. */
export const place: { line: number | undefined } = { line: undefined };
let send: Send = () => "";

/** The server's refusal, as a script may catch it. */
export class Refusal extends Error {
  readonly number: number;
  readonly code: string;
  readonly reason: string | null;
  readonly line = place.line;

  constructor({ number, code, reason, message }: Refused) {
    super(message);
    [this.number, this.code, this.reason] = [number, code, reason];
    this.name = code === "TIMEOUT" || code === "NOT_FOUND" ? "TimeoutError" : "Error";
  }
}

export function connect(given: Send): void {
  send = given;
}

export function ask<T>(request: object): T {
  const wellFormed = (_: string, value: unknown) => (typeof value === "string" ? value.toWellFormed() : value);
  const answer = JSON.parse(send(JSON.stringify({ line: place.line, request }, wellFormed)));
  if (answer.refusal) throw new Refusal(answer.refusal);
  return answer.value;
}

export function askPage<T>(question: object): T {
  return ask({ page: question });
}

/** QuickJS calls evaluated code `<input>`. */
export function lineIn(error: unknown): number | undefined {
  const found = /<input>:(\d+)/.exec(String((error as Error | undefined)?.stack));
  return found ? Number(found[1]) : undefined;
}

export function noteLine(): void {
  place.line = lineIn(new Error()) ?? place.line;
}
