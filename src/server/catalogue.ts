import type { Operation } from "../core/operation.ts";
import * as operations from "../features/operations.ts";

export type Operations = typeof operations;

/** Every operation with its name, as the adapters walk them. */
export const CATALOGUE: [name: string, operation: Operation][] = Object.entries(operations);
