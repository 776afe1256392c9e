import { fileURLToPath } from "node:url";
import { Hono } from "hono";
import { ChorusError } from "../core/errors.ts";
import { readSkills, type Skill } from "../skills/fit.ts";
import type { AppOptions, Env } from "./http.ts";

const FOLDER = fileURLToPath(new URL(import.meta.url.endsWith(".ts") ? "../../skills" : "skills", import.meta.url));

/** Public, so that a client with no plugin can be pointed at them. */
export function skillRoutes(_options: AppOptions): Hono<Env> {
  let skills: Skill[] | undefined;
  return new Hono<Env>().get("/skill/*", (c) => {
    skills ??= readSkills(FOLDER, "generic").skills;
    const skill = skills.find(({ name }) => c.req.path === `/skill/${name}/SKILL.md`);
    if (!skill) {
      const names = skills.map(({ name }) => name).join(", ");
      throw new ChorusError("NOT_FOUND", `Skill not found. Ask for /skill/<name>/SKILL.md, with one of: ${names}.`);
    }
    return c.body(skill.text, 200, {
      "Content-Type": "text/markdown; charset=utf-8",
      "Cache-Control": "no-cache",
      "X-Content-Type-Options": "nosniff",
    });
  });
}
