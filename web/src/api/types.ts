import type { z } from "zod";
import type { Page } from "../../../src/contract/api.ts";
import type { AccountRoutes } from "../../../src/server/auth/account-routes.ts";
import type { Operations } from "../../../src/server/catalogue.ts";

export type { Actor } from "../../../src/contract/vocabulary.ts";

export type OperationName = keyof Operations;
export type Input<Name extends OperationName> = z.input<Operations[Name]["input"]>;
export type Result<Name extends OperationName> = Awaited<ReturnType<Operations[Name]["run"]>>;

/** The operations that answer with a page of rows. */
export type ListName = { [Name in OperationName]: Result<Name> extends Page<unknown> ? Name : never }[OperationName];
export type Row<Name extends ListName> = Result<Name> extends Page<infer Item> ? Item : never;

/** The routes that are no operations: signing in, and the super admin's. */
export type RouteName = keyof AccountRoutes;
export type Question<Name extends RouteName> = z.input<AccountRoutes[Name]["input"]>;
export type Answer<Name extends RouteName> = Awaited<ReturnType<AccountRoutes[Name]["run"]>>;
