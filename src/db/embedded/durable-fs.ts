import fs from "node:fs";
import type { PGlite } from "@electric-sql/pglite";
import { NodeFS } from "@electric-sql/pglite/nodefs";

type InitOptions = Parameters<NodeFS["init"]>[1];

/** The parts of Emscripten's NODEFS that its types leave out. */
interface NodeFsInternals {
  stream_ops: { fsync?: (stream: { nfd: number }) => number };
  /** Turns Node's errors into the errno that PostgreSQL expects. */
  tryFSOperation(operation: () => void): void;
}

/** PGlite's file system answers `fsync` with success and does nothing. This one reaches the disk. */
export class DurableFs extends NodeFS {
  override init(pglite: PGlite, options: InitOptions): ReturnType<NodeFS["init"]> {
    return super.init(pglite, {
      ...options,
      preRun: [...(options.preRun ?? []), (module) => addFsync(module.NODEFS as unknown as NodeFsInternals)],
    });
  }
}

function addFsync(nodeFs: NodeFsInternals): void {
  nodeFs.stream_ops.fsync = ({ nfd }) => {
    // Windows cannot flush a directory; NTFS journals its entries.
    if (process.platform === "win32" && fs.fstatSync(nfd).isDirectory()) return 0;
    nodeFs.tryFSOperation(() => fs.fsyncSync(nfd));
    return 0;
  };
}
