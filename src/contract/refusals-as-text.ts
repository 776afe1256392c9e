/**
 * With this header, an MCP reply tells of a refusal by its first words and not by `isError`. Hermes counts each
 * `isError` against the server, and after three in a row it blocks all of that server's tools for a minute.
 */
export const REFUSALS_AS_TEXT = { header: "X-Chorus-Refusals", value: "text", prefix: "Chorus refused this call. " };
