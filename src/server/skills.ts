import { Hono } from "hono";
import type { AppOptions, Env } from "./http.ts";

export function skillRoutes(_options: AppOptions): Hono<Env> {
  return new Hono<Env>();
}
