import type { Reason } from "../contract/reasons.ts";
import { quoted } from "../contract/text.ts";
import { conflict } from "./errors.ts";

interface Move<Status> {
  from: readonly Status[];
  /** Further states that a person may make the move from. */
  peopleFrom?: readonly Status[];
  to: Status;
}

interface StateMachine<Status, Name> {
  /** The status that a move leads to. A move that the table does not list is refused. */
  after(move: Name, item: { title: string; status: Status }, byPerson?: boolean): Status;
  /** The moves that a person can make from a status, so that the web app need not repeat the table. */
  openTo(status: Status): Name[];
}

/** `nextSteps` tells a refused agent what can be done in each status, and `reasonOf` tells a person. */
export function stateMachine<Status extends string, Name extends string>(
  noun: string,
  moves: Record<Name, Move<NoInfer<Status>>>,
  nextSteps: Record<Status, string>,
  reasonOf: (title: string, status: Status) => Reason,
): StateMachine<Status, Name> {
  const allows = (name: Name, status: Status, byPerson: boolean): boolean =>
    moves[name].from.includes(status) || (byPerson && moves[name].peopleFrom?.includes(status) === true);

  return {
    after(name, { title, status }, byPerson = false) {
      if (allows(name, status, byPerson)) return moves[name].to;
      const needed = moves[name].from.join(" or ");
      throw conflict(
        reasonOf(title, status),
        `Cannot ${name} the ${noun} ${quoted(title)}: it is ${status}, not ${needed}. ${nextSteps[status]}`,
        { status },
      );
    },
    openTo: (status) => (Object.keys(moves) as Name[]).filter((name) => allows(name, status, true)),
  };
}
