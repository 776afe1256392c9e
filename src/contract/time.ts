const MINUTE_MS = 60_000;

/** Local time as `YYYY-MM-DD HH:mm`. */
export function formatTime(time: string | number): string {
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * MINUTE_MS).toISOString().slice(0, 16).replace("T", " ");
}

/** The header Retry-After holds either seconds or a date, which may have passed. NaN if it holds neither. */
export function secondsToRetry(retryAfter = ""): number {
  return /^\d+(\.\d+)?$/.test(retryAfter) ? Number(retryAfter) : (Date.parse(retryAfter) - Date.now()) / 1000;
}
