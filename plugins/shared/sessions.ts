import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Connection } from "../../src/client/connection.ts";
import { ToolFailure } from "../../src/client/errors.ts";
import { briefly, type Call } from "./chorus.ts";
import { isReviewer } from "./guard.ts";
import { roleIn } from "./settings.ts";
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

interface Opened {
  sessionUuid: string;
  /** What to tell the subagent. */
  text: string;
}

interface LastUse {
  sessionUuid: string;
  subagentId: string;
}

type Match = (subagent: Subagent) => boolean;

/** The longest lease. A seat that has been silent for so long belongs to a client that died. */
const ABANDONED_AFTER_MS = 24 * 3600 * 1000;

const READ_ONLY_KINDS = /^(explore|explorer|plan)$/i;
const GENERIC_KINDS = /^(general-purpose|general|default)$/;

/** Reviewers, the clients' own read-only helpers and a planner's subagents hold no task, so they get no session. */
export function isWorker({ kind }: Subagent): boolean {
  return roleIn() === "lead" && !isReviewer(kind) && !READ_ONLY_KINDS.test(kind);
}

/** It names a file too, so only the kind's letters and digits count. */
function nameOf({ kind }: Subagent): string {
  const words = GENERIC_KINDS.test(kind) ? null : kind.slice(0, 40).match(/[\p{L}\p{N}]+/gu);
  return words?.join("-") ?? "worker";
}

export class Sessions {
  readonly #folder: string;
  readonly #call: Call;

  /** Make one for each event, as its calls share a deadline. */
  constructor(connection: Connection) {
    // Not an import: a hook runs at every tool call, and most need no session.
    const { createHash } = process.getBuiltinModule("node:crypto");
    const identity = createHash("sha256").update(`${connection.url} ${connection.key}`).digest("hex").slice(0, 16);
    this.#folder = join(homedir(), ".chorus", "sessions", identity);
    this.#call = briefly(connection);
  }

  isOpen({ id }: Subagent): boolean {
    return this.#taken((other) => other.id === id).length > 0;
  }

  /** Opens or reuses a session. A subagent that has one keeps it, and one that is resumed gets its own back if it can. */
  async open(subagent: Subagent): Promise<Opened> {
    const [held] = this.#taken(({ id }) => id === subagent.id);
    const seat = held ?? this.#takeSeat(subagent);
    try {
      const sessionUuid: string =
        (await this.#tell(seat, "chorus_reopen_session")) ??
        JSON.parse(await this.#call("chorus_create_session", { name: seat })).uuid;
      const use: LastUse = { sessionUuid, subagentId: subagent.id };
      writeFileSync(this.#file(seat, "session"), JSON.stringify(use));
      return { sessionUuid, text: fill(WORDING.session, { sessionUuid, name: seat }) };
    } catch (error) {
      if (!held) rmSync(this.#file(seat, "taken"), { force: true });
      throw error;
    }
  }

  /** Renews the leases of the subagents that match. */
  async keepAlive(matches: Match): Promise<void> {
    for (const seat of this.#taken(matches)) {
      utimesSync(this.#file(seat, "taken"), new Date(), new Date());
      await this.#tell(seat, "chorus_session_heartbeat");
    }
  }

  close(matches: Match): Promise<void> {
    return this.#vacate(this.#taken(matches));
  }

  /** Closes what a client that was killed left open. */
  closeAbandoned(): Promise<void> {
    const isAbandoned = (seat: string): boolean =>
      Date.now() - statSync(this.#file(seat, "taken")).mtimeMs > ABANDONED_AFTER_MS;
    return this.#vacate(this.#taken(() => true).filter(isAbandoned));
  }

  async #vacate(seats: string[]): Promise<void> {
    await Promise.all(
      seats.map(async (seat) => {
        // If this fails the seat stays taken, so that nobody inherits a session that still holds a task.
        await this.#tell(seat, "chorus_close_session");
        rmSync(this.#file(seat, "taken"), { force: true });
      }),
    );
  }

  #takeSeat(subagent: Subagent): string {
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    const take = (seat: string): boolean => {
      try {
        writeFileSync(this.#file(seat, "taken"), JSON.stringify(subagent), { flag: "wx" });
        return true;
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code === "EEXIST") return false;
        throw error;
      }
    };
    const [former] = this.#seats<LastUse>("session", ({ subagentId }) => subagentId === subagent.id);
    if (former && take(former)) return former;

    const stem = nameOf(subagent);
    let number = 1;
    while (!take(`${stem}-${number}`)) number++;
    return `${stem}-${number}`;
  }

  /** Calls a tool on the seat's session and returns its uuid, or nothing if Chorus knows no such session. */
  async #tell(seat: string, tool: string): Promise<string | undefined> {
    const sessionUuid = this.#read<LastUse>(seat, "session")?.sessionUuid;
    if (!sessionUuid) return undefined;
    try {
      await this.#call(tool, { sessionUuid });
      return sessionUuid;
    } catch (error) {
      if (error instanceof ToolFailure) return undefined;
      throw error;
    }
  }

  #taken(matches: Match): string[] {
    return this.#seats("taken", matches);
  }

  #seats<Content>(type: string, matches: (content: Content) => boolean): string[] {
    const names = existsSync(this.#folder) ? readdirSync(this.#folder) : [];
    return names
      .filter((name) => name.endsWith(`.${type}`))
      .map((name) => name.slice(0, name.lastIndexOf(".")))
      .filter((seat) => {
        const content = this.#read<Content>(seat, type);
        return content !== undefined && matches(content);
      });
  }

  /** Nothing, too, while another hook is writing or removing the file. */
  #read<Content>(seat: string, type: string): Content | undefined {
    try {
      return JSON.parse(readFileSync(this.#file(seat, type), "utf8"));
    } catch {
      return undefined;
    }
  }

  #file(seat: string, type: string): string {
    return join(this.#folder, `${seat}.${type}`);
  }
}
