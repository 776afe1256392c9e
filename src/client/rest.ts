import { type Endpoint, exchange, notChorus } from "./http.ts";

interface RestOptions {
  body?: unknown;
  query?: Record<string, string | number | boolean | undefined>;
}

/** Calls a route, whose `path` is the part after `/api`, and returns the envelope's `data`. */
export async function rest<Data = unknown>(
  endpoint: Endpoint,
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE",
  path: string,
  { body, query = {} }: RestOptions = {},
): Promise<Data> {
  const search = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) if (value !== undefined) search.set(name, String(value));
  const { json } = await exchange(endpoint, `/api${path}${search.size ? `?${search}` : ""}`, { method, body });
  const { success, data } = (json ?? {}) as { success?: boolean; data: Data };
  if (!success) throw notChorus(endpoint.url);
  return data;
}

/** Signs a person in with a password, and returns the endpoint that acts as them. */
export async function signIn(url: string, login: { email: string; password: string }): Promise<Endpoint> {
  const { headers } = await exchange({ url }, "/api/auth/default-login", { method: "POST", body: login });
  const cookie = headers["set-cookie"]?.[0]?.split(";")[0];
  if (!cookie) throw notChorus(url);
  return { url, cookie };
}
