import { Hono } from "hono";
import type { AppOptions, Env } from "./http.ts";

export function hostRoutes(_options: AppOptions): Hono<Env> {
  return new Hono<Env>();
}
