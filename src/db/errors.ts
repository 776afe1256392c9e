/** Too much work is waiting for a connection. Nothing was run, so the caller can safely try again. */
export class DatabaseBusyError extends Error {
  override name = "DatabaseBusyError";

  constructor() {
    super("The database is busy. Try again in a moment.");
  }
}

/** The connection was refused or lost. A write that was under way may or may not have been committed. */
export class DatabaseUnavailableError extends Error {
  override name = "DatabaseUnavailableError";

  constructor(cause: unknown) {
    super(`The database is unavailable: ${reasonOf(cause)}`);
  }
}

export function isDatabaseUnavailable(error: unknown): error is DatabaseUnavailableError {
  return error instanceof DatabaseUnavailableError;
}

/** The message alone: the pool hangs the whole client, with its settings, on the errors that it reports. */
export function reasonOf(error: unknown): string {
  if (error instanceof AggregateError) return error.errors.map(reasonOf).join("; ");
  return error instanceof Error ? error.message : String(error);
}

/** PostgreSQL's codes for a deadlock, a row that a racing call deleted, and a place that a racing call took. */
const LOST_RACE: unknown[] = ["40P01", "23503", "23P01"];

/** A second try gets through, or finds what the other call did and says so. */
export function lostRace(error: unknown): boolean {
  return error instanceof Error && "code" in error && LOST_RACE.includes(error.code);
}
