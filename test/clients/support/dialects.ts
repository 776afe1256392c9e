/** The streaming APIs that the clients speak: how to read a request, and the smallest reply that works. */

export interface Message {
  /** `prompt` is what a user or a parent agent wrote, and `result` a tool's answer. */
  kind: "prompt" | "result" | "other";
  text: string;
  callId?: string;
}

export interface OfferedTool {
  name: string;
  namespace?: string;
}

export interface Call extends OfferedTool {
  id: string;
  /** A string is the input of a free-form tool. */
  args: object | string;
}

export type Answer = string | Call[];

export interface Dialect {
  read(body): { messages: Message[]; tools: OfferedTool[] };
  /** With `isCutOff`, the reply has reached the model's limit of output tokens. */
  events(answer: Answer, id: string, model: string, isCutOff?: boolean): (object | string)[];
}

/** What every reply claims to have cost. */
export const USAGE = { input: 100, output: 10 };

/** In dollars for a million tokens, for a client that is given a price. It is also that of Claude Sonnet 4.6. */
export const PRICE = { input: 3, output: 15 };

export const costOf = (replies: number) => (replies * (USAGE.input * PRICE.input + USAGE.output * PRICE.output)) / 1e6;

function textOf(content): string {
  if (Array.isArray(content)) return content.map(textOf).join("\n");
  return typeof content === "string" ? content : (content?.text ?? content?.encrypted_content ?? "");
}

const messages: Dialect = {
  read: (body) => ({
    tools: body.tools ?? [],
    messages: [{ role: "system", content: body.system ?? "" }, ...body.messages].flatMap(({ role, content }) =>
      [content]
        .flat()
        .map((block) =>
          block.type === "tool_result"
            ? { kind: "result", text: textOf(block.content), callId: block.tool_use_id }
            : { kind: role === "user" ? "prompt" : "other", text: textOf(block) },
        ),
    ),
  }),
  events(answer, id, model, isCutOff) {
    const blocks =
      typeof answer === "string"
        ? [
            [
              { type: "text", text: "" },
              { type: "text_delta", text: answer },
            ],
          ]
        : answer.map(({ id, name, args }) => [
            { type: "tool_use", id, name, input: {} },
            { type: "input_json_delta", partial_json: JSON.stringify(args) },
          ]);
    const usage = { input_tokens: USAGE.input, output_tokens: 0 };
    return [
      { type: "message_start", message: { id, type: "message", role: "assistant", model, content: [], usage } },
      ...blocks.flatMap(([content_block, delta], index) => [
        { type: "content_block_start", index, content_block },
        { type: "content_block_delta", index, delta },
        { type: "content_block_stop", index },
      ]),
      {
        type: "message_delta",
        delta: { stop_reason: isCutOff ? "max_tokens" : typeof answer === "string" ? "end_turn" : "tool_use" },
        usage: { output_tokens: USAGE.output },
      },
      { type: "message_stop" },
    ];
  },
};

const responses: Dialect = {
  read: (body) => ({
    tools: [body, ...body.input]
      .flatMap((holder) => holder.tools ?? [])
      .flatMap((tool) => tool.tools?.map(({ name }) => ({ name, namespace: tool.name })) ?? tool)
      .filter(({ name }) => name),
    messages: [{ content: body.instructions }, ...body.input].map((item) =>
      item.type?.endsWith("_output")
        ? { kind: "result", text: textOf(item.output), callId: item.call_id }
        : {
            kind: item.role === "user" || item.type === "agent_message" ? "prompt" : "other",
            text: textOf(item.content),
          },
    ),
  }),
  events(answer, id, _, isCutOff) {
    const items =
      typeof answer === "string"
        ? [{ type: "message", id: `msg_${id}`, role: "assistant", content: [{ type: "output_text", text: answer }] }]
        : answer.map(({ id: call_id, name, namespace, args }) =>
            typeof args === "string"
              ? { type: "custom_tool_call", call_id, name, namespace, input: args }
              : { type: "function_call", call_id, name, namespace, arguments: JSON.stringify(args) },
          );
    const usage = { input_tokens: USAGE.input, output_tokens: USAGE.output, total_tokens: USAGE.input + USAGE.output };
    return [
      { type: "response.created", response: { id } },
      ...items.map((item) => ({ type: "response.output_item.done", item })),
      isCutOff
        ? { type: "response.incomplete", response: { id, usage, incomplete_details: { reason: "max_output_tokens" } } }
        : { type: "response.completed", response: { id, usage } },
    ];
  },
};

const chatCompletions: Dialect = {
  read: (body) => ({
    tools: (body.tools ?? []).map((tool) => tool.function),
    messages: body.messages.map(({ role, content, tool_call_id }) => ({
      kind: { user: "prompt", tool: "result" }[role] ?? "other",
      text: textOf(content),
      callId: tool_call_id,
    })),
  }),
  events(answer, id, model, isCutOff) {
    const isText = typeof answer === "string";
    const delta = isText
      ? { content: answer }
      : {
          tool_calls: answer.map(({ id, name, args }, index) => ({
            index,
            id,
            type: "function",
            function: { name, arguments: JSON.stringify(args) },
          })),
        };
    const chunk = { id, object: "chat.completion.chunk", created: 0, model };
    return [
      { ...chunk, choices: [{ index: 0, delta: { role: "assistant", ...delta } }] },
      {
        ...chunk,
        choices: [{ index: 0, delta: {}, finish_reason: isCutOff ? "length" : isText ? "stop" : "tool_calls" }],
        usage: {
          prompt_tokens: USAGE.input,
          completion_tokens: USAGE.output,
          total_tokens: USAGE.input + USAGE.output,
        },
      },
      "[DONE]",
    ];
  },
};

const generateContent: Dialect = {
  read: (body) => ({
    tools: (body.tools ?? []).flatMap((tool) => tool.functionDeclarations ?? []),
    messages: [{ ...body.systemInstruction, role: "system" }, ...body.contents].flatMap(({ role, parts = [] }) =>
      parts.map(({ text = "", functionResponse: result }) =>
        result
          ? { kind: "result", text: result.response.output ?? result.response.error, callId: result.id }
          : { kind: role === "user" ? "prompt" : "other", text },
      ),
    ),
  }),
  events(answer, responseId, modelVersion, isCutOff) {
    const parts =
      typeof answer === "string"
        ? [{ text: answer }]
        : answer.map(({ id, name, args }) => ({ functionCall: { id, name, args } }));
    const candidates = [{ content: { role: "model", parts }, finishReason: isCutOff ? "MAX_TOKENS" : "STOP" }];
    // A Gemini model's thoughts count towards its limit of 65,536.
    const thoughtsTokenCount = isCutOff ? 65_520 : 0;
    const usageMetadata = {
      promptTokenCount: USAGE.input,
      candidatesTokenCount: USAGE.output,
      thoughtsTokenCount,
      totalTokenCount: USAGE.input + USAGE.output + thoughtsTokenCount,
    };
    return [{ responseId, modelVersion, candidates, usageMetadata }];
  },
};

/** By path. Gemini's has the model's name in place of the star. */
export const DIALECTS: Record<string, Dialect> = {
  "/v1beta/models/*:streamGenerateContent": generateContent,
  "/v1/messages": messages,
  "/v1/responses": responses,
  "/v1/chat/completions": chatCompletions,
};
