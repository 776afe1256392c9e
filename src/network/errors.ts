/**
 * - `down`: the server or the proxy took no connection, so nothing was sent. It may be back in a moment.
 * - `miswritten`: a variable is wrong, and stays so for as long as this process runs.
 * - `other`: anything else. The request may have arrived.
 */
type Trouble = "down" | "miswritten" | "other";

/** No answer came from the address that was asked. The message is a phrase, and never holds a proxy's password. */
export class NetworkError extends Error {
  readonly trouble: Trouble;
  readonly #remedy: string | undefined;

  constructor(reason: string, trouble: Trouble, remedy?: string) {
    super(reason);
    this.trouble = trouble;
    this.#remedy = remedy;
  }

  /** From what a connection, or `fetch`, has thrown. */
  static from(thrown: unknown): NetworkError {
    if (thrown instanceof NetworkError) return thrown;
    const error = ((thrown as Error).cause ?? thrown) as NodeJS.ErrnoException;
    return (
      certificateError(error) ?? new NetworkError(reasonOf(error), error.code === "ECONNREFUSED" ? "down" : "other")
    );
  }

  /** The whole complaint. `usualRemedy` is for when neither a proxy nor a certificate is to blame. */
  explain(target: string, usualRemedy: string): string {
    return `Cannot reach ${target} (${this.message}). ${this.#remedy ?? usualRemedy}`;
  }
}

const UNKNOWN_AUTHORITY = /SELF_SIGNED|UNABLE_TO_(?:GET_ISSUER|VERIFY_LEAF)|CERT_UNTRUSTED/;

export function reasonOf({ code, message }: NodeJS.ErrnoException): string {
  return typeof code === "string" ? code : message;
}

/** Undefined if `error` is not about a certificate. `whose` is its holder, as in "its" or "the proxy's". */
export function certificateError(error: Error, whose = "its"): NetworkError | undefined {
  const { code = "" } = error as NodeJS.ErrnoException;
  const isUnknown = UNKNOWN_AUTHORITY.test(code);
  if (!isUnknown && !/CERT/.test(code)) return undefined;
  return new NetworkError(
    `${whose} certificate is not trusted: ${code}`,
    "other",
    isUnknown
      ? "If your company has its own certificate authority, set NODE_EXTRA_CA_CERTS to the PEM file of that authority."
      : "Check that the certificate is for this name and has not expired, and this machine's clock.",
  );
}
