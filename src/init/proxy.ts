import { nameOf, proxyFor } from "../network/proxy.ts";
import { type Examination, ok } from "./finding.ts";

/** For a machine whose environment names a proxy. If the server is out of reach, the agent's fault names the proxy. */
export const PROXY: Examination = {
  subject: "Proxy",
  async examine({ keys }) {
    if (keys instanceof Error) return [];
    const { url } = keys.connection;
    const proxy = proxyFor(new URL(url));
    return [ok(proxy ? `${url} is reached through ${nameOf(proxy)}.` : `One is set, but ${url} is reached directly.`)];
  },
};
