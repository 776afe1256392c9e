import { mkdir, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Client } from "../src/skills/clients.ts";
import { type FittedSkills, readSkills, type Skill } from "../src/skills/fit.ts";

export type { Client, Skill };

export function skillsFor(client: Client): FittedSkills {
  return readSkills(resolve(import.meta.dirname, "../skills"), client);
}

/** Writes `<folder>/<name>/SKILL.md` for each of the client's skills. */
export async function writeSkills(client: Client, folder: string): Promise<void> {
  for (const { name, text } of skillsFor(client).skills) {
    await mkdir(join(folder, name), { recursive: true });
    await writeFile(join(folder, name, "SKILL.md"), text);
  }
}

export function buildSkills(outDir: string): Promise<void> {
  return writeSkills("generic", join(outDir, "skills"));
}
