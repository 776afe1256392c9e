// Prints the hash of the password on standard input, for install.sh.
import { text } from "node:stream/consumers";
import { hashAdminPassword } from "../../src/server/auth/admin-password.ts";

try {
  console.log(await hashAdminPassword(await text(process.stdin)));
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}
