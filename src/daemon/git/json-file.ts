import { existsSync, readFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import writeFileAtomic from "write-file-atomic";

/** Something that the daemon remembers between runs. A crash leaves the old value or the new one. */
export class JsonFile<Value> {
  constructor(readonly path: string) {}

  read(): Value | undefined {
    return existsSync(this.path) ? JSON.parse(readFileSync(this.path, "utf8")) : undefined;
  }

  write(value: Value): Promise<void> {
    return writeFileAtomic(this.path, JSON.stringify(value));
  }

  remove(): Promise<void> {
    return rm(this.path, { force: true });
  }
}
