import { ClientError } from "../client/errors.ts";

type Prompts = typeof import("@inquirer/prompts");

/** Without a terminal it fails, and says what is `missing`. */
export async function ask<Answer>(missing: string, prompt: (prompts: Prompts) => Promise<Answer>): Promise<Answer> {
  if (!process.stdin.isTTY) throw new ClientError(`There is no terminal to ask in. ${missing}`);
  try {
    return await prompt(await import("@inquirer/prompts"));
  } catch (error) {
    throw (error as Error).name === "ExitPromptError" ? new ClientError("Cancelled. Nothing was installed.") : error;
  }
}
