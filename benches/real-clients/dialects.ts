// As much of three models' APIs as their own clients need: a turn that calls one tool, or says that it is done.

export interface ToolCall {
  id: string;
  tool: string;
  input: object;
}

export interface Dialect {
  /** Of the requests that ask for a turn. */
  path: RegExp;
  /** The text of the last tool result in a request. */
  result(request: unknown): string | undefined;
  /** Server-sent events. */
  turn(call: ToolCall | undefined): { type?: string }[];
}

interface Messages {
  messages: { content: string | { type: string; content?: unknown }[] }[];
}

function textOf(content: unknown): string {
  if (typeof content !== "object" || content === null) return String(content);
  return Object.values(content).map(textOf).join("\n");
}

export const anthropic: Dialect = {
  path: /^\/v1\/messages(\?|$)/,
  result(request) {
    const blocks = (request as Messages).messages.flatMap(({ content }) => (Array.isArray(content) ? content : []));
    const last = blocks.filter((block) => block.type === "tool_result").at(-1);
    return last && textOf(last.content);
  },
  turn(call) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const message = {
      id: `msg_${call?.id}`,
      type: "message",
      role: "assistant",
      model: "scripted",
      content: [],
      usage,
    };
    const [block, delta] = call
      ? [
          { type: "tool_use", id: call.id, name: `mcp__porthole__${call.tool}`, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(call.input) },
        ]
      : [
          { type: "text", text: "" },
          { type: "text_delta", text: "Done." },
        ];
    const events = [
      { type: "message_start", message },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ];
    return events;
  },
};

export const openAi: Dialect = {
  path: /^\/v1\/responses$/,
  result(request) {
    const { input } = request as { input: { type: string; output?: unknown }[] };
    const last = input.filter((item) => item.type === "function_call_output").at(-1);
    return last && textOf(last.output);
  },
  turn(call) {
    const item = call
      ? {
          type: "function_call",
          call_id: call.id,
          namespace: "mcp__porthole",
          name: call.tool,
          arguments: JSON.stringify(call.input),
        }
      : { type: "message", role: "assistant", content: [{ type: "output_text", text: "Done." }] };
    const response = { id: `resp_${call?.id}` };
    const events = [
      { type: "response.created", response },
      { type: "response.output_item.done", item },
      { type: "response.completed", response },
    ];
    return events;
  },
};

export const google: Dialect = {
  path: /:streamGenerateContent/,
  result(request) {
    const { contents } = request as { contents: { parts: { functionResponse?: { response: unknown } }[] }[] };
    const last = contents.flatMap(({ parts }) => parts.flatMap((part) => part.functionResponse ?? [])).at(-1);
    return last && textOf(last.response);
  },
  turn(call) {
    // Gemini CLI adds this argument to every tool's schema, and its model gives it.
    const args = { ...call?.input, wait_for_previous: true };
    const part = call ? { functionCall: { id: call.id, name: `mcp_porthole_${call.tool}`, args } } : { text: "Done." };
    const event: object = { candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] };
    return [event];
  },
};
