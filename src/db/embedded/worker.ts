import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { PGlite } from "@electric-sql/pglite";
import { reasonOf } from "../errors.ts";
import { DurableFs } from "./durable-fs.ts";

/** Bytes of the wire protocol, or null to shut down. */
export type WorkerRequest = Uint8Array<ArrayBuffer> | null;
/** Bytes of the wire protocol, or the reason that the thread is about to end. */
export type WorkerReply = Uint8Array<ArrayBuffer> | string;

const SETTINGS = {
  // The default, fdatasync, is another call that Emscripten ignores.
  wal_sync_method: "fsync",
  // The operating system caches the files as well, and WebAssembly never gives memory back.
  shared_buffers: "32MB",
  // Requests wait while a table is analyzed. This samples 3,000 rows of it, not 30,000.
  default_statistics_target: "10",
  log_min_messages: "fatal",
  // Timers cannot fire while PostgreSQL runs, so this one would only go off at some later moment.
  log_startup_progress_interval: "0",
};

const port = parentPort as MessagePort;

/** The exit status with which PGlite unwinds from an ordinary SQL error. */
const SQL_ERROR_STATUS = 100;

/** Ends this thread, not the process. */
function crash(reason: string): never {
  port.postMessage(reason satisfies WorkerReply);
  process.exit(1);
}

const pglite = await PGlite.create({
  fs: new DurableFs(workerData as string),
  startParams: [
    ...PGlite.defaultStartParams.filter((parameter) => parameter !== "-F"),
    ...Object.entries(SETTINGS).flatMap(([name, value]) => ["-c", `${name}=${value}`]),
  ],
  onStderr: (line) => /\b(FATAL|PANIC):/.test(line) && crash(line),
});

// PGlite swallows whatever a statement throws, even a trap in WebAssembly, and carries on with broken state.
const handleMessage = pglite.Module._PostgresMainLoopOnce;
pglite.Module._PostgresMainLoopOnce = () => {
  try {
    handleMessage();
  } catch (error) {
    if ((error as { status?: number }).status === SQL_ERROR_STATUS) throw error;
    crash(reasonOf(error));
  }
};

port.on("message", async (request: WorkerRequest) => {
  if (request === null) {
    await pglite.close();
    process.exit(0);
  }

  const chunks: Uint8Array[] = [];
  // Each chunk is a view of PostgreSQL's send buffer, which it reuses.
  await pglite.execProtocolRawStream(request, { syncToFs: false, onRawData: (chunk) => chunks.push(chunk.slice()) });
  const reply = new Uint8Array(Buffer.concat(chunks));
  port.postMessage(reply satisfies WorkerReply, [reply.buffer]);
});
