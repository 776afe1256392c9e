import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import { isIP } from "node:net";
import ipaddr from "ipaddr.js";

/** Which addresses a webhook may reach. Otherwise any member could make the server post to its own network. */

/** No IPv6 address outside this block has been given out for the public internet. */
const GLOBAL_UNICAST = ipaddr.parseCIDR("2000::/3");

const RANGE_NAMES: Record<string, string> = {
  loopback: "a loopback",
  private: "a private",
  uniqueLocal: "a private",
  carrierGradeNat: "a private",
  linkLocal: "a link-local",
};

export class AddressRefused extends Error {
  readonly host: string;

  constructor(host: string, range: string) {
    super(
      `${host} is ${RANGE_NAMES[range] ?? "a reserved"} address, which webhooks may not reach. ` +
        `Use a public one, or have the server's operator add ${host} to CHORUS_WEBHOOK_ALLOW.`,
    );
    this.host = host;
  }
}

/** Without the brackets of an IPv6 address, or the dot that may end a name. */
function hostOf({ hostname }: URL): string {
  return hostname.replace(/^\[|\]$|\.$/g, "");
}

/** An entry of CHORUS_WEBHOOK_ALLOW as the guard compares it. Undefined unless it is a host name or an address. */
export function allowedHost(entry: string): string | undefined {
  const host = isIP(entry) === 6 ? `[${entry}]` : entry;
  const url = /^(\[[^\]]+\]|[^\s:/\\@?#*;"']+)$/.test(host) && URL.parse(`http://${host}`);
  return url ? hostOf(url) : undefined;
}

function rangeOf(address: string): string {
  const parsed = ipaddr.parse(address);
  const range = parsed.range();
  return range === "unicast" && parsed.kind() === "ipv6" && !parsed.match(GLOBAL_UNICAST) ? "reserved" : range;
}

/** Those of a host's addresses that are public or listed; all of them if its name is listed. Throws if none is left. */
export function permittedAddresses(
  host: string,
  addresses: LookupAddress[],
  allow: readonly string[],
): LookupAddress[] {
  const isListed = (entry: string): boolean => allow.includes(allowedHost(entry) ?? "");
  const permitted = addresses.filter(
    ({ address }) => isListed(host) || isListed(address) || rangeOf(address) === "unicast",
  );
  if (permitted.length === 0) throw new AddressRefused(host, addresses[0] ? rangeOf(addresses[0].address) : "");
  return permitted;
}

/** Looks the URL's host up, and returns the addresses that may be connected to. A second lookup could give others. */
export async function resolvePermitted(
  url: URL,
  allow: readonly string[],
  signal: AbortSignal,
): Promise<LookupAddress[]> {
  const host = hostOf(url);
  const family = isIP(host);
  if (family) return permittedAddresses(host, [{ address: host, family }], allow);

  signal.throwIfAborted();
  const found = await new Promise<LookupAddress[]>((resolve, reject) => {
    // The system's resolver cannot be cancelled, only left behind.
    signal.addEventListener("abort", () => reject(signal.reason), { once: true });
    lookup(url.hostname, { all: true }).then(resolve, reject);
  });
  return permittedAddresses(host, found, allow);
}
