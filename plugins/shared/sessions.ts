import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { type Connection, ToolFailure } from "../../src/client/tools.ts";
import { briefly, type Call } from "./chorus.ts";
import { fill, WORDING } from "./wording.ts";

/**
 * A Chorus session for each subagent.
 *
 * Hooks are separate processes that race, so what they share is files. A subagent takes the first free seat,
 * `worker-1`, `worker-2` and so on, by creating `<seat>.taken`. `<seat>.session` names the session last used in that
 * seat, which the next one to sit there reopens. A machine reuses only its own sessions, so two machines with one key
 * never share one.
 */

export interface Subagent {
  /** The client's id for it. */
  id: string;
  /** The client's id for the conversation that started it. */
  parentId: string;
  /** Its type in the client, or a teammate's name. */
  kind: string;
}

/** A seat that has been silent for so long belongs to a client that died. */
const ABANDONED_AFTER_MS = 24 * 3600 * 1000;

/** Chorus's reviewers and the clients' own read-only helpers hold no task. */
const NEEDS_NO_SESSION = /chorus-\w+-reviewer$|^(explore|explorer|plan)$/i;
const GENERIC = /^(general-purpose|general|default|)$/;

export function isWorker({ kind }: Subagent): boolean {
  return !NEEDS_NO_SESSION.test(kind);
}

export class Sessions {
  readonly #folder: string;
  readonly #call: Call;

  /** Make one for each event, as its calls share a deadline. */
  constructor(connection: Connection) {
    const identity = createHash("sha256").update(`${connection.url} ${connection.key}`).digest("hex").slice(0, 16);
    this.#folder = join(homedir(), ".chorus", "sessions", identity);
    this.#call = briefly(connection);
  }

  /** Opens or reuses a session, and returns what to tell the subagent. A second call gives the same session. */
  async open(subagent: Subagent): Promise<string> {
    const seat = this.#seatsOf(({ id }) => id === subagent.id)[0] ?? this.#takeSeat(subagent);
    try {
      const sessionUuid = (await this.#reopen(seat)) ?? (await this.#create(seat));
      return fill(WORDING.session, { sessionUuid, name: basename(seat) });
    } catch (error) {
      rmSync(`${seat}.taken`, { force: true });
      throw error;
    }
  }

  /** Renews the leases of the subagents that match. */
  async keepAlive(matches: (subagent: Subagent) => boolean): Promise<void> {
    for (const seat of this.#seatsOf(matches)) {
      utimesSync(`${seat}.taken`, new Date(), new Date());
      await this.#tell(seat, "chorus_session_heartbeat");
    }
  }

  /** Closes the sessions of the subagents that match, and any that a dead client left open. */
  async close(matches: (subagent: Subagent) => boolean): Promise<void> {
    const seats = this.#seatsOf((subagent, silentMs) => matches(subagent) || silentMs > ABANDONED_AFTER_MS);
    await Promise.all(
      seats.map(async (seat) => {
        // If this fails the seat stays taken, so nobody inherits a session that still holds a task.
        await this.#tell(seat, "chorus_close_session");
        rmSync(`${seat}.taken`, { force: true });
      }),
    );
  }

  #takeSeat(subagent: Subagent): string {
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    const stem = GENERIC.test(subagent.kind) ? "worker" : subagent.kind.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 40);
    for (let number = 1; ; number++) {
      const seat = join(this.#folder, `${stem}-${number}`);
      try {
        writeFileSync(`${seat}.taken`, JSON.stringify(subagent), { flag: "wx" });
        return seat;
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
      }
    }
  }

  #seatsOf(matches: (subagent: Subagent, silentMs: number) => boolean): string[] {
    if (!existsSync(this.#folder)) return [];
    return readdirSync(this.#folder)
      .filter((name) => name.endsWith(".taken"))
      .map((name) => join(this.#folder, name))
      .filter((file) => {
        try {
          return matches(JSON.parse(readFileSync(file, "utf8")), Date.now() - statSync(file).mtimeMs);
        } catch {
          // Another hook is taking or leaving that seat at this moment.
          return false;
        }
      })
      .map((file) => file.slice(0, -".taken".length));
  }

  /** Calls a tool on the seat's session and returns its uuid, or nothing if Chorus knows no such session. */
  async #tell(seat: string, tool: string): Promise<string | undefined> {
    if (!existsSync(`${seat}.session`)) return undefined;
    const sessionUuid = readFileSync(`${seat}.session`, "utf8");
    try {
      await this.#call(tool, { sessionUuid });
      return sessionUuid;
    } catch (error) {
      if (error instanceof ToolFailure) return undefined;
      throw error;
    }
  }

  #reopen(seat: string): Promise<string | undefined> {
    return this.#tell(seat, "chorus_reopen_session");
  }

  async #create(seat: string): Promise<string> {
    const { uuid } = JSON.parse(await this.#call("chorus_create_session", { name: basename(seat) }));
    writeFileSync(`${seat}.session`, uuid);
    return uuid;
  }
}
