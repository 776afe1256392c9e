import { generateKeyPairSync, sign } from "node:crypto";
import Provider from "oidc-provider";
import { listen } from "../../src/server/http/listen.ts";
import { withCookies } from "./visitor.ts";

export const CLIENT_ID = "chorus";

const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });

/** The library's own pages load a remote font. */
const LOGIN_PAGE = `<!doctype html><title>Provider</title><link rel="icon" href="data:,">
  <form><input name="account" aria-label="Account"><button>Continue</button></form>`;

/** Changes a token's claims, and signs it again unless told not to. */
export function withClaims(token: string, changes: object, { signed = true } = {}): string {
  const [header, payload, signature] = token.split(".");
  const claims = { ...JSON.parse(Buffer.from(payload, "base64url").toString()), ...changes };
  const text = `${header}.${Buffer.from(JSON.stringify(claims)).toString("base64url")}`;
  return `${text}.${signed ? sign("sha256", Buffer.from(text), privateKey).toString("base64url") : signature}`;
}

export type IdentityProvider = Awaited<ReturnType<typeof startProvider>>;

/** A real OpenID provider on loopback. Any account exists, with its name as its verified email unless `claims` differs. */
export async function startProvider(redirectUri: string) {
  const http = await listen((request, response) => handle(request, response), "127.0.0.1", 0);
  const issuer = `http://127.0.0.1:${http.port}`;
  const handle = (request, response) => serve(request, response).catch((error) => response.destroy(error));
  const idp = {
    issuer,
    settings: { oidcEnabled: true, oidcIssuer: issuer, oidcClientId: CLIENT_ID },
    claims: new Map<string, object>(),
    alterIdToken: (token: string) => token,
    stop: http.close,

    /** Does what a browser would at the provider, and returns the address that it is sent back to. */
    async authorize(authorizationUrl: string, account: string): Promise<URL> {
      const request = withCookies((url, init) => fetch(url, { ...init, redirect: "manual" }));
      let url = new URL(authorizationUrl);
      while (url.origin === issuer) {
        if (url.pathname.startsWith("/interaction/")) url.searchParams.set("account", account);
        const response = await request(url.href);
        const [location, page] = [response.headers.get("location"), await response.text()];
        if (!location) throw new Error(`The provider stopped: ${page}`);
        url = new URL(location, issuer);
      }
      return url;
    },
  };

  const provider = new Provider(issuer, {
    clients: [{ client_id: CLIENT_ID, token_endpoint_auth_method: "none", redirect_uris: [redirectUri] }],
    jwks: { keys: [privateKey.export({ format: "jwk" })] },
    // Cookies ignore ports, and a test may run two providers.
    cookies: { keys: ["for tests"], names: { session: `session${http.port}` } },
    claims: { email: ["email", "email_verified"], profile: ["name"] },
    features: { devInteractions: { enabled: false } },
    pkce: { required: () => true },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    findAccount: (_, sub) => ({
      accountId: sub,
      claims: () => ({ sub, email: sub, email_verified: true, name: "Engineer", ...idp.claims.get(sub) }),
    }),
  });
  provider.use(async (context, next) => {
    await next();
    if (context.body?.id_token) context.body.id_token = idp.alterIdToken(context.body.id_token);
  });
  const callback = provider.callback();

  async function serve(request, response): Promise<void> {
    const { pathname, searchParams } = new URL(request.url, issuer);
    if (!pathname.startsWith("/interaction/")) return callback(request, response);
    const accountId = searchParams.get("account");
    if (!accountId) return response.setHeader("content-type", "text/html").end(LOGIN_PAGE);
    const grant = new provider.Grant({ accountId, clientId: CLIENT_ID });
    grant.addOIDCScope("openid email profile");
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    await provider.interactionFinished(request, response, result);
  }

  return idp;
}
