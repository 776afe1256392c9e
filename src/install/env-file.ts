import { chmod } from "node:fs/promises";
import { editEnv, type Variables } from "../editing/env.ts";
import { type Plan, planText, writeText } from "./files.ts";

export function planEnv(file: string, variables: Variables): Promise<Plan> {
  return planText(file, (saved) => editEnv(saved, variables));
}

/** The file holds a key, so only its owner may read it. */
export async function saveEnv({ file, text, isChange }: Plan): Promise<string> {
  if (isChange) await writeText(file, text, { secret: true });
  else await chmod(file, 0o600);
  return file;
}
