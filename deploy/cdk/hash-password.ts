// Prints the hash of the password on standard input, for install.sh.
import { text } from "node:stream/consumers";
import { hashSuperAdminPassword } from "./settings.ts";

try {
  console.log(await hashSuperAdminPassword(await text(process.stdin)));
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}
