import { text } from "node:stream/consumers";
import { hashAdminPassword, problemWith } from "../server/auth/admin-password.ts";
import { StartupError } from "../startup-error.ts";

/** The questions go to standard error, so that the hash can be captured. */
async function ask(): Promise<string> {
  const { password } = await import("@inquirer/prompts");
  const terminal = { output: process.stderr };
  const first = await password({ message: "Password:", validate: (typed) => problemWith(typed) ?? true }, terminal);
  const second = await password({ message: "Again:" }, terminal);
  if (first !== second) throw new StartupError("The two passwords differ. Run it again.");
  return first;
}

async function readPiped(): Promise<string> {
  const password = (await text(process.stdin)).replace(/\r?\n$/, "");
  const problem = problemWith(password);
  if (problem) throw new StartupError(`${problem} Pipe it to standard input, or run this in a terminal.`);
  return password;
}

export async function printPasswordHash(): Promise<void> {
  try {
    console.log(await hashAdminPassword(process.stdin.isTTY ? await ask() : await readPiped()));
  } catch (error) {
    if ((error as Error).name !== "ExitPromptError") throw error;
    process.exitCode = 130;
  }
}
