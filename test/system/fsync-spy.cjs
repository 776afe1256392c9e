// Preloaded into a server. Notes the inode of each file that is flushed, and fails one flush on request.
const fs = require("node:fs");
const { join } = require("node:path");

const flush = fs.fsyncSync;
const folder = process.env.FSYNC_SPY;

fs.fsyncSync = (fd) => {
  if (fs.existsSync(join(folder, "fail"))) {
    fs.rmSync(join(folder, "fail"));
    throw Object.assign(new Error("The disk has failed"), { code: "EIO" });
  }
  flush(fd);
  fs.appendFileSync(join(folder, "flushed"), `${fs.fstatSync(fd).ino}\n`);
};
