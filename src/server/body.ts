import { isRecord } from "../core/collections.ts";
import { ChorusError } from "../core/errors.ts";
import type { Request } from "./http.ts";

/** A request's JSON object. No body counts as an empty one. */
export async function readJsonBody(c: Request): Promise<Record<string, unknown>> {
  if ((await c.req.text()).trim() === "") return {};
  const body: unknown = await c.req.json().catch(() => undefined);
  if (isRecord(body)) return body;
  throw new ChorusError("BAD_REQUEST", "The request's body is not a JSON object. Send the arguments as one.");
}
