import type { Result } from "../api/types.ts";

export type Document = Result<"getDocument">;
