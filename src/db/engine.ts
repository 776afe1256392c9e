import type pg from "pg";

/** What differs between the embedded database and a server. Both speak the wire protocol to `pg`. */
export interface Engine {
  description: string;
  pool: pg.Pool;
  /** A pool of one connection that stays open, so that it can hold LISTEN. Only a server has one. */
  listenPool?: pg.Pool;
  close(): Promise<void>;
}
