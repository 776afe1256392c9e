import type { ColumnType, Generated, GeneratedAlways } from "kysely";

/** A value on its way into a json column; `json()` makes one. */
export interface JsonParameter<T> {
  toPostgres(): string;
  toJSON(): T;
}

export type Json<T> = ColumnType<T, JsonParameter<T>, JsonParameter<T>>;
export type DefaultedJson<T> = ColumnType<T, JsonParameter<T> | undefined, JsonParameter<T>>;
export type NullableJson<T> = ColumnType<T | null, JsonParameter<T> | undefined, JsonParameter<T> | null>;

/** ISO 8601 in UTC. */
export type Time = string;

/** `confineTo` fills the company in and filters by it. */
export interface Tenant {
  companyUuid: Generated<string>;
}

export interface Row extends Tenant {
  uuid: Generated<string>;
  seq: GeneratedAlways<number>;
  createdAt: Generated<Time>;
}
