/** A budget as a person types it. Each gives null for no limit, and NaN for what is no amount. */

const AMOUNT = /^(\d{1,3}(?:,\d{3})+|\d*)(\.\d*)?$/;
const SCALES: Record<string, number> = { k: 1e3, m: 1e6, 万: 1e4, 亿: 1e8 };

/** A comma only groups thousands: read in any other way, "1,5" could allow ten times what was meant. */
function amountOf(text: string): number {
  return text !== "" && AMOUNT.test(text) ? Number(text.replaceAll(",", "")) : Number.NaN;
}

/** A Chinese keyboard may type full-width digits. */
function plain(text: string): string {
  return text.normalize("NFKC").trim().toLowerCase();
}

/** "20", "$7.50" */
export function parseUsd(typed: string): number | null {
  const text = plain(typed);
  return text === "" ? null : amountOf(text.replace(/^\$\s*/, ""));
}

/** "500000", "500,000", "500k", "1.5m" */
export function parseTokens(typed: string): number | null {
  const text = plain(typed);
  if (text === "") return null;
  const scale = SCALES[text.slice(-1)];
  if (scale) return Math.round(amountOf(text.slice(0, -1).trimEnd()) * scale);
  return text.includes(".") ? Number.NaN : amountOf(text);
}
