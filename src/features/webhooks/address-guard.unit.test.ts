import { isIP } from "node:net";
import { expect, test } from "vitest";
import { AddressRefused, allowedHost, permittedAddresses } from "./address-guard.ts";

/** What is left of a name's addresses. It looks nothing up and connects to nothing. */
function judge(addresses: string[], allow: string[] = [], host = "hooks.example.test") {
  const found = addresses.map((address) => ({ address, family: isIP(address) }));
  return permittedAddresses(host, found, allow.map(allowedHost)).map(({ address }) => address);
}

test.each([
  ["a loopback", "127.0.0.1 127.8.9.10 ::1"],
  ["a private", "10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 100.64.0.1 fd00::1"],
  ["a link-local", "169.254.1.1 fe80::1 fe80::1%eth0"],
  ["a reserved", "0.0.0.0 :: 224.0.0.1 255.255.255.255 240.0.0.1 198.18.0.1 192.0.0.1 ff02::1 fec0::1 2001:db8::1"],
  ["a reserved", "::ffff:127.0.0.1 ::ffff:a00:1 ::127.0.0.1 ::7f00:1 64:ff9b::a00:1 2002:a00:1:: 2001::1 4000::1"],
])("%s address is refused: %s", (range, addresses) => {
  for (const address of addresses.split(" "))
    expect(() => judge([address]), address).toThrow(`hooks.example.test is ${range} address`);
});

test("of a name's addresses, only the public and the listed ones are used", () => {
  const open = ["172.32.0.1", "100.128.0.1", "2a00::1"];
  expect(judge(["10.0.0.1", ...open])).toEqual(open);
  expect(judge(["::1", "127.0.0.1"], ["127.0.0.1"])).toEqual(["127.0.0.1"]);
  expect(judge(["fd00::7"], ["FD00:0:0::7"])).toEqual(["fd00::7"]);
  expect(() => judge(["127.0.0.2"], ["127.0.0.1"])).toThrow(AddressRefused);
});

test("a listed name may have any address, and a name that only resembles it may not", () => {
  expect(judge(["10.0.0.1"], ["NTFY.lan"], "ntfy.lan")).toEqual(["10.0.0.1"]);
  for (const host of ["a.ntfy.lan", "ntfy.lan.example.test", "my-ntfy.lan"])
    expect(() => judge(["10.0.0.1"], ["ntfy.lan"], host)).toThrow(`add ${host} to CHORUS_WEBHOOK_ALLOW`);
});
