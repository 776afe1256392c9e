/** Only a page of this app may follow the sign-in. */
export function ownPath(next: unknown): string | undefined {
  if (typeof next !== "string" || !URL.canParse(next, location.origin)) return undefined;
  const { origin, pathname, search, hash } = new URL(next, location.origin);
  return origin === location.origin && !/^\/(\/|login|$)/.test(pathname) ? pathname + search + hash : undefined;
}
