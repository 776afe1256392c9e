import type { z } from "zod";
import type { Page } from "../../../src/contract/api.ts";
import type { Operations } from "../../../src/server/catalogue.ts";

export type { Actor } from "../../../src/contract/vocabulary.ts";

export type OperationName = keyof Operations;
export type Input<Name extends OperationName> = z.input<Operations[Name]["input"]>;
export type Result<Name extends OperationName> = Awaited<ReturnType<Operations[Name]["run"]>>;

/** The operations that answer with a page of rows. */
export type ListName = { [Name in OperationName]: Result<Name> extends Page<unknown> ? Name : never }[OperationName];
export type Row<Name extends ListName> = Result<Name> extends Page<infer Item> ? Item : never;
