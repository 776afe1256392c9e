import { fileURLToPath } from "node:url";
import { Hono } from "hono";
import { ChorusError, FOR_PROGRAMS } from "../../core/errors.ts";
import { readSkills, type Skill } from "../../skills/fit.ts";
import type { Env } from "./exchange.ts";

const FOLDER = fileURLToPath(new URL(import.meta.url.endsWith(".ts") ? "../../../skills" : "skills", import.meta.url));

const HEADERS = {
  "Content-Type": "text/markdown; charset=utf-8",
  "Cache-Control": "no-cache",
  "X-Content-Type-Options": "nosniff",
};

/** Public, so that a client with no plugin can be pointed at them. */
export function skillRoutes(): Hono<Env> {
  let skills: Skill[] | undefined;
  const all = (): Skill[] => {
    skills ??= readSkills(FOLDER, "generic").skills;
    return skills;
  };

  return new Hono<Env>()
    .get("/skill/:name/SKILL.md", (c, next) => {
      const skill = all().find(({ name }) => name === c.req.param("name"));
      return skill ? c.body(skill.text, 200, HEADERS) : next();
    })
    .all("/skill/*", () => {
      const names = all().map(({ name }) => name);
      throw new ChorusError(
        "NOT_FOUND",
        FOR_PROGRAMS,
        `Skill not found. Ask for /skill/<name>/SKILL.md, with one of: ${names.join(", ")}.`,
      );
    });
}
