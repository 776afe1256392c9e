import type { Operations } from "../server/catalogue.ts";

export type Reply<Name extends keyof Operations> = Awaited<ReturnType<Operations[Name]["run"]>>;
