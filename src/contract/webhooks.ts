export const WEBHOOK_FORMATS = ["ntfy", "slack", "discord", "standard"] as const;
export type WebhookFormat = (typeof WEBHOOK_FORMATS)[number];

/** Why a try failed. It is all that is kept of a failure, since an error's text or an answer's body may quote the URL. */
export type WebhookProblem =
  "error_status" | "timeout" | "unknown_host" | "address_refused" | "bad_redirect" | "tls" | "unreachable";
