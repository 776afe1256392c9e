import { type Connection, parseUrl } from "../../src/client/connection.ts";
import { ClientError } from "../../src/client/errors.ts";
import type { PluginApi } from "./api.ts";

/** Read from the MCP entry, so that the hooks and the service always act as the agent whose tools the model has. */
export function connectionOf({ config }: PluginApi): Connection {
  const { url, headers = {} } = config.mcp?.servers?.chorus ?? {};
  const others = Object.entries(headers).filter(([name]) => /^x-chorus-project/i.test(name));
  const authorization = Object.entries(headers).find(([name]) => /^authorization$/i.test(name))?.[1];
  const key = /^Bearer +([\w-]+)$/i.exec(authorization?.trim() ?? "")?.[1];
  if (!url || !key)
    throw new ClientError("OpenClaw has no URL or no key for Chorus. Run chorus agents add --agents openclaw.");
  return { url: parseUrl(url), key, headers: Object.fromEntries(others) };
}
