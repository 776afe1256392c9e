import type { Writable } from "node:stream";
import { setImmediate as nextTick } from "node:timers/promises";
import { type AnyMessage, client } from "@agentclientprotocol/sdk/unstable";
import type { Failure } from "../../../host/failure.ts";
import type { ClientJob } from "../backend.ts";
import type { EventListener, Reader } from "../json-lines.ts";
import type { AcpAgent } from "./agent.ts";
import { failureOfError } from "./ends.ts";
import { openSession } from "./session.ts";
import { AcpTurn } from "./turn.ts";

/** A program that does not speak the protocol, or that waits for a sign-in, would stay silent for ever. */
const OPENING_MS = 120_000;

/** Runs one job over the agent's standard input and output. */
export function talk(
  agent: AcpAgent,
  job: ClientJob,
  listener: EventListener,
  { stdin, program }: { stdin: Writable; program: string },
): Reader<AnyMessage> {
  /** Until there is one, whatever the agent says is the history of a session that it loads. */
  let turn: AcpTurn | undefined;
  let isOver = false;
  let incoming: ReadableStreamDefaultController<AnyMessage>;
  const connection = client({ name: "chorus" })
    .onNotification("session/update", ({ params }) => turn?.hear(params))
    .onRequest(
      "session/request_permission",
      ({ params }) => turn?.answer(params) ?? { outcome: { outcome: "cancelled" } },
    )
    .connect({
      readable: new ReadableStream({
        start(controller) {
          incoming = controller;
        },
      }),
      writable: new WritableStream({ write: (message) => void stdin.write(`${JSON.stringify(message)}\n`) }),
    });

  const silence = setTimeout(() => {
    const words = `It opened no session in ${OPENING_MS / 1000} s. It may not speak the Agent Client Protocol, or may wait for a sign-in. ${agent.signIn}`;
    listener.giveUp({ words });
  }, OPENING_MS);

  async function converse(): Promise<Failure | undefined> {
    const peer = connection.agent;
    const sessionId = await openSession(peer, agent, job).finally(() => clearTimeout(silence));
    // The SDK may hand over an answer before the history that preceded it.
    await nextTick();
    if (isOver) return undefined;
    listener.session(sessionId);
    turn = new AcpTurn(agent, job, listener, { peer, sessionId, program });
    return turn.run();
  }

  const conversation = converse()
    .catch((error) => failureOfError(error, agent))
    .then((failure) => {
      if (isOver) return;
      listener.concluded(failure);
      stdin.end();
    });

  return {
    event(message) {
      if (message.jsonrpc !== "2.0") throw new Error("This is no message of the protocol.");
      incoming.enqueue(message);
    },
    log: agent.watchLog?.(listener),
    async cancel() {
      isOver = true;
      await turn?.cancel();
    },
    async ended() {
      connection.close();
      await conversation;
      await turn?.close();
    },
  };
}
