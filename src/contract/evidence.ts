/** The evidence that Chorus itself writes on a criterion. Agents read it as text, and the web app takes it apart. */

export function passEvidence(verdictLine: string, author: string, commentUuid: string): string {
  return `${verdictLine} by ${author} (comment ${commentUuid})`;
}

/** Whose passing review `passEvidence` cites. Undefined for any other text. */
export function passerIn(evidence: string): string | undefined {
  return /^VERDICT: PASS(?: WITH NOTES)? by (.+) \(comment [0-9a-f-]{36}\)$/.exec(evidence)?.[1];
}

/** The evidence of a criterion's check without its first sentence (`summaryOf`), which leaves what `command` printed. */
export function outputIn(evidence: string, command: string): string {
  const commandAt = evidence.startsWith('The check "') ? evidence.indexOf(`" (${command}) `) : -1;
  if (commandAt < 0) return evidence;
  const lineEnd = evidence.indexOf("\n", commandAt + `" (${command}) `.length);
  return lineEnd < 0 ? "" : evidence.slice(lineEnd + 1);
}
