// The client of `src/control/api.rs`.

export interface Rect {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Question {
  id: number;
  topic: "approval" | "tab" | "help";
  message: string;
  /** The message with no value left out, where that differs. */
  whole: string | null;
  /** The refusing choice, then the agreeing one. */
  choices: [string, string];
  offer: "nothing" | "remember" | "count";
  /** The client and its session. */
  asker: string;
  page: { id: number; name: string; title: string | null; url: string } | null;
  seconds_left: number | null;
}

export interface Picture {
  png: string;
  screen: Rect;
  mark: Rect | null;
}

export interface Verdict {
  agreed: boolean;
  remember: boolean;
  keep: boolean;
  more: number;
}

export interface Loan {
  id: number;
  page: string;
  title: string;
  url: string;
}

export interface Grant {
  id: number;
  covers: string;
  since: string;
}

export interface Remembered {
  id: number;
  client: string;
  covers: string;
  minutes_left: number | null;
}

export interface Call {
  time: string;
  tool: string;
  target: string | null;
  arguments: string;
  place: string;
  url: string | null;
  writes: string[];
  decisions: string[];
  outcome: string;
  is_good: boolean;
}

export interface State {
  acting: boolean;
  questions: Question[];
  loans: Loan[];
  grants: Grant[];
  /** Why none of them holds. */
  grants_note: string | null;
  remembered: Remembered[];
  calls: Call[];
}

export const POLL_MS = 1000;
/** A port forward gives the page another port, and often another of loopback's names. */
const ADDRESS = /^(http:\/\/(?:127\.0\.0\.1|localhost|\[::1\]):\d+)\/#porthole-([0-9a-f]{32})$/;
const TIMEOUT_MS = 10_000;

export class ControlApi {
  private constructor(
    readonly origin: string,
    private readonly key: string,
  ) {}

  /** Undefined for anything but a control page's whole address. */
  static at(address: string | undefined): ControlApi | undefined {
    const [, origin, key] = ADDRESS.exec(address?.trim() ?? "") ?? [];
    return origin && key ? new ControlApi(origin, key) : undefined;
  }

  /** Undefined once the server has stopped. */
  state(): Promise<State | undefined> {
    return this.get("state");
  }

  picture({ id }: Question): Promise<Picture | undefined> {
    return this.get(`questions/${id}/picture`);
  }

  /** Whether the question was still waiting. Undefined if the server did not say. */
  async answer({ id }: Question, verdict: Verdict): Promise<boolean | undefined> {
    return (await this.send("POST", `questions/${id}`, JSON.stringify(verdict)))?.ok;
  }

  async revoke({ id }: Grant): Promise<void> {
    await this.send("POST", `grants/${id}/revoke`);
  }

  async forget({ id, client }: Remembered): Promise<void> {
    await this.send("POST", `remembered/${id}/revoke`, JSON.stringify({ client }));
  }

  async takeBack({ id }: Loan): Promise<void> {
    await this.send("POST", `loans/${id}/take-back`);
  }

  live(): WebSocket {
    return new WebSocket(`${this.origin.replace("http", "ws")}/api/live`, ["porthole", this.key]);
  }

  private async get<Answer>(path: string): Promise<Answer | undefined> {
    const response = await this.send("GET", path);
    return response?.ok ? response.json().catch(() => undefined) : undefined;
  }

  private send(method: string, path: string, body?: string): Promise<Response | undefined> {
    const headers = { authorization: `Bearer ${this.key}`, "content-type": "application/json" };
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    return fetch(`${this.origin}/api/${path}`, { method, headers, body, signal }).catch(() => undefined);
  }
}
