import { type AddressInfo, isIPv6 } from "node:net";

/** Where a server listens. An IP address, since it answers to no other name than localhost and the public one. */
export type Bound = Pick<AddressInfo, "address" | "port">;

const LOOPBACK_OF: Record<string, string> = { "0.0.0.0": "127.0.0.1", "::": "::1" };

export function hostOf({ address, port }: Bound): string {
  return `${isIPv6(address) ? `[${address}]` : address}:${port}`;
}

/** For a program on the same machine. */
export function directUrlOf({ address, port }: Bound): string {
  return `http://${hostOf({ address: LOOPBACK_OF[address] ?? address, port })}`;
}

/** For a person on the same machine. */
export function localUrlOf(bound: Bound): string {
  return directUrlOf(bound).replace(/(?<=\/\/)(127\.0\.0\.1|\[::1\])(?=:)/, "localhost");
}
