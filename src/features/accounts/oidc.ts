import * as client from "openid-client";
import { clip, storable } from "../../contract/text.ts";
import { ChorusError } from "../../core/errors.ts";
import { fetchOnce } from "../../network/fetch.ts";
import { MAX_NAME_LENGTH } from "./fields.ts";
import { isEmail, normalEmail } from "./users.ts";

/** The authorization code flow with PKCE, as a public client. */

const TIMEOUT_SECONDS = 10;

export interface Provider {
  oidcIssuer: string;
  oidcClientId: string;
}

/** What the browser keeps between leaving for the provider and coming back. */
interface Checks {
  state: string;
  nonce: string;
  verifier: string;
}

export interface Identity {
  subject: string;
  /** Only one that the provider has verified. */
  email: string | undefined;
  name: string | undefined;
}

/** Plain HTTP is good only where it never leaves the machine. */
export function isSafeIssuer({ protocol, hostname }: URL): boolean {
  return protocol === "https:" || (protocol === "http:" && /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname));
}

function discover({ oidcIssuer, oidcClientId }: Provider): Promise<client.Configuration> {
  const issuer = new URL(oidcIssuer);
  const isLocal = issuer.protocol === "http:" && isSafeIssuer(issuer);
  return client.discovery(issuer, oidcClientId, undefined, client.None(), {
    timeout: TIMEOUT_SECONDS,
    [client.customFetch]: (url, options) => fetchOnce(url, options as RequestInit),
    // Without the first, the library would trust the connection in place of the ID token's signature.
    execute: [client.enableNonRepudiationChecks, ...(isLocal ? [client.allowInsecureRequests] : [])],
  });
}

/** The provider's own words, if it answered with a refusal. */
function answerIn(error: Error): string | undefined {
  const isAnswer = error instanceof client.AuthorizationResponseError || error instanceof client.ResponseBodyError;
  return isAnswer ? clip(error.error_description ?? error.error, 200) : undefined;
}

/** In words alone: the library's errors also carry the provider's reply, with its tokens. */
function reasonOf(error: Error): string {
  const answer = answerIn(error);
  if (answer) return `the provider answered ${answer}`;
  return (error.cause instanceof Error && error.cause.message) || error.message;
}

function refuse(error: Error): never {
  const answer = answerIn(error);
  throw new ChorusError(
    "UNAUTHORIZED",
    answer ? { id: "sso_denied", answer } : { id: "sso_failed" },
    `Single sign-on failed (${reasonOf(error)}). Try again, and tell your admin if it keeps failing.`,
  );
}

/** Why nobody could sign in through this provider now, or undefined. */
export function problemWith(provider: Provider): Promise<string | undefined> {
  return discover(provider).then(() => undefined, reasonOf);
}

export async function startAuthorization(
  provider: Provider,
  redirectUri: string,
  email: string | undefined,
): Promise<{ url: string; checks: Checks }> {
  const checks = {
    state: client.randomState(),
    nonce: client.randomNonce(),
    verifier: client.randomPKCECodeVerifier(),
  };
  const parameters = {
    redirect_uri: redirectUri,
    scope: "openid email profile",
    state: checks.state,
    nonce: checks.nonce,
    code_challenge: await client.calculatePKCECodeChallenge(checks.verifier),
    code_challenge_method: "S256",
    ...(email && { login_hint: email }),
  };
  return discover(provider)
    .then((configuration) => ({ url: client.buildAuthorizationUrl(configuration, parameters).href, checks }))
    .catch(refuse);
}

/** `callback` is the redirect URI with the query that the provider sent the browser back with. */
export async function finishAuthorization(provider: Provider, callback: URL, checks: Checks): Promise<Identity> {
  const { sub, email, email_verified: verified, name } = await claimsOf(provider, callback, checks).catch(refuse);
  // Amazon Cognito sends the flag as text.
  const isVerified = (verified === true || verified === "true") && typeof email === "string" && isEmail(email);
  return {
    subject: sub,
    email: isVerified ? storable(normalEmail(email)) : undefined,
    name: typeof name === "string" ? storable(clip(name.trim(), MAX_NAME_LENGTH)) : undefined,
  };
}

async function claimsOf(
  provider: Provider,
  callback: URL,
  { state, nonce, verifier }: Checks,
): Promise<{ sub: string; [claim: string]: unknown }> {
  const configuration = await discover(provider);
  const tokens = await client.authorizationCodeGrant(configuration, callback, {
    expectedState: state,
    expectedNonce: nonce,
    pkceCodeVerifier: verifier,
  });
  // Expecting a nonce makes the library insist on an ID token.
  const claims = tokens.claims() as client.IDToken;
  // Providers may leave these out of the ID token. The email and its flag must come from the same place.
  const isComplete = "email" in claims && "email_verified" in claims;
  if (isComplete || !configuration.serverMetadata().userinfo_endpoint) return claims;
  return client.fetchUserInfo(configuration, tokens.access_token, claims.sub);
}
