/** How large an MCP reply may be, and how it names what it leaves out. */

export const REPLY_BYTES_HEADER = "X-Chorus-Reply-Bytes";
/** The header's value for a program that parses replies, and so wants each one whole. */
export const WHOLE_REPLIES = "all";
export const DEFAULT_REPLY_BYTES = 40_000;
/** A record's short fields, and the calls that read its long ones, need this much. */
export const LEAST_REPLY_BYTES = 4000;

export const READ_MORE_TOOL = "chorus_read_more";

export interface Omission {
  what: string;
  /** The call that reads it. */
  call: string;
}

/** The limit that a request asks for: Infinity for whole replies, and undefined if the value is not allowed. */
export function parseReplyBytes(asked: string | undefined): number | undefined {
  const value = asked?.trim().toLowerCase();
  if (!value) return DEFAULT_REPLY_BYTES;
  if (value === WHOLE_REPLIES) return Infinity;
  return /^\d+$/.test(value) && Number(value) >= LEAST_REPLY_BYTES ? Number(value) : undefined;
}

/** A call as a model is told it: `tool name=value ...`, with a value in JSON's quotes unless it is one plain word. */
export function describeCall(tool: string, args: Record<string, string | number | undefined>): string {
  const given = Object.entries(args).filter(([, value]) => value !== undefined);
  const written = given.map(
    ([name, value]) => `${name}=${/^[\w.%-]+$/.test(`${value}`) ? value : JSON.stringify(value)}`,
  );
  return [tool, ...written].join(" ");
}

const ARGUMENT = / (\w+)=([\w.%-]+|"(?:[^"\\]|\\.)*")/g;
const CALL = new RegExp(`^(chorus_\\w+)((?:${ARGUMENT.source})*)$`);

/** The reverse of `describeCall`, with every value as text. Undefined for what is not one exact call. */
export function parseCall(call: string): { tool: string; args: Record<string, string> } | undefined {
  const [, tool, written = ""] = CALL.exec(call) ?? [];
  if (!tool) return undefined;
  const unquoted = (value = ""): string => (value.startsWith('"') ? JSON.parse(value) : value);
  try {
    return {
      tool,
      args: Object.fromEntries([...written.matchAll(ARGUMENT)].map(([, name, value]) => [name, unquoted(value)])),
    };
  } catch {
    return undefined;
  }
}
