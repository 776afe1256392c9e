export interface Person {
  cookie: string;
  /** Resolves to the whole envelope, and rejects unless it is a success. */
  request(method: string, path: string, body?: object): Promise<{ data; meta }>;
}

/** The default user, signed in to a running server as a browser would be. */
export async function signIn(url: string, { email = "admin@chorus.local", password = "chorus" } = {}): Promise<Person> {
  async function send(method: string, path: string, body: object | undefined, cookie = "") {
    const response = await fetch(`${url}/api${path}`, {
      method,
      headers: { origin: url, cookie, "content-type": "application/json" },
      body: body && JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${method} ${path} answered ${response.status}: ${await response.text()}`);
    return response;
  }

  const login = await send("POST", "/auth/default-login", { email, password });
  const cookie = login.headers
    .getSetCookie()
    .map((line) => line.split(";")[0])
    .join("; ");
  return { cookie, request: async (method, path, body) => (await send(method, path, body, cookie)).json() };
}

export async function createAgentKey(person: Person): Promise<string> {
  const agent = await person.request("POST", "/agents", { name: "builder", roles: ["developer_agent"] });
  return (await person.request("POST", "/api-keys", { agentUuid: agent.data.uuid })).data.key;
}
