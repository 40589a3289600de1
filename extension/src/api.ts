// The client of `src/control/api.rs`.

export interface Question {
  id: number;
  topic: "approval" | "tab" | "help";
  message: string;
  /** The refusing choice, then the agreeing one. */
  choices: [string, string];
  offer: "nothing" | "remember" | "count";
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

export interface Call {
  time: string;
  tool: string;
  page: string | null;
  url: string | null;
  arguments: string;
  approvals: { class?: string; manner: string; grant?: number }[];
  outcome: string;
}

export interface State {
  acting: boolean;
  questions: Question[];
  loans: Loan[];
  grants: Grant[];
  /** Why none of them holds. */
  grants_note: string | null;
  calls: Call[];
}

export const POLL_MS = 1000;
const ADDRESS = /^(http:\/\/127\.0\.0\.1:\d+)\/#porthole-([0-9a-f]{32})$/;
const TIMEOUT_MS = 10_000;

export class ControlApi {
  private constructor(
    private readonly origin: string,
    private readonly key: string,
  ) {}

  /** Undefined for anything but a control page's whole address. */
  static at(address: string | undefined): ControlApi | undefined {
    const [, origin, key] = ADDRESS.exec(address?.trim() ?? "") ?? [];
    return origin && key ? new ControlApi(origin, key) : undefined;
  }

  /** Undefined once the server has stopped. */
  async state(): Promise<State | undefined> {
    const response = await this.send("GET", "state");
    return response?.ok ? response.json().catch(() => undefined) : undefined;
  }

  async answer({ id }: Question, verdict: Verdict): Promise<void> {
    await this.send("POST", `questions/${id}`, JSON.stringify(verdict));
  }

  async revoke({ id }: Grant): Promise<void> {
    await this.send("POST", `grants/${id}/revoke`);
  }

  async takeBack({ id }: Loan): Promise<void> {
    await this.send("POST", `loans/${id}/take-back`);
  }

  private send(method: string, path: string, body?: string): Promise<Response | undefined> {
    const headers = { authorization: `Bearer ${this.key}`, "content-type": "application/json" };
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    return fetch(`${this.origin}/api/${path}`, { method, headers, body, signal }).catch(() => undefined);
  }
}
