import type { Migration } from "kysely";

export const wakes: Migration = { async up() {} };
