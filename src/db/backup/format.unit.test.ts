import { PassThrough, Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { gunzipSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { StartupError } from "../../startup-error.ts";
import { DamagedBackupError, decodeBackup, encodeBackup, rowsIn } from "./format.ts";

const QUICK = { seed: Number(process.env.FUZZ_SEED ?? 8637), numRuns: 200 * Number(process.env.FUZZ_RUNS ?? 1) };

async function encode(rows: (string | null)[][]): Promise<Buffer> {
  const tables = [
    { name: "empty", columns: ["a"], rows: 0 },
    { name: "notes", columns: ["a", "b"], rows: rows.length },
  ];
  const manifest = { chorusVersion: "1", createdAt: "2026-01-01T00:00:00Z", migrations: ["1"], sequences: {}, tables };
  async function* batches() {
    for (const row of rows) yield { table: "notes", rows: [JSON.stringify(row)] };
  }
  const output = new PassThrough();
  return (await Promise.all([buffer(output), encodeBackup({ manifest, batches: batches() }, output)]))[0];
}

async function decode(...chunks: Uint8Array[]) {
  const { manifest, batches } = await decodeBackup(Readable.from(chunks));
  const rows = [];
  for await (const batch of batches) rows.push(...batch.rows.map((row) => JSON.parse(row)));
  return { manifest, rows };
}

const ROWS = [
  ["one", null],
  ["二\n\u2028", "😀"],
];
const whole = await encode(ROWS);
const text = gunzipSync(whole);

/** Replaces a few bytes with a few others. */
function spliced(bytes: Buffer) {
  const edit = fc.tuple(fc.nat(bytes.length - 1), fc.nat(4), fc.uint8Array({ maxLength: 4 }));
  return edit.map(([at, cut, added]) => Buffer.concat([bytes.subarray(0, at), added, bytes.subarray(at + cut)]));
}

test("any text comes back as it was written, wherever the reads are cut", async () => {
  const value = fc.option(fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("\r\n", "\u2028\u2029", "\uFEFF")));
  const property = fc.asyncProperty(fc.array(fc.tuple(value, value)), fc.nat(), async (rows, cut) => {
    const bytes = await encode(rows);
    const at = cut % bytes.length;
    expect((await decode(bytes.subarray(0, at), bytes.subarray(at))).rows).toEqual(rows);
  });
  await fc.assert(property, { ...QUICK, numRuns: 50 });
});

test("a file cut short at any byte is refused", async () => {
  for (let length = 0; length < whole.length; length++) {
    await expect(decode(whole.subarray(0, length)), `${length} bytes`).rejects.toThrow(DamagedBackupError);
  }
});

test("a damaged file is refused, unless the damage has changed no data", async () => {
  const expected = await decode(whole);
  const property = fc.asyncProperty(spliced(whole), (bytes) =>
    decode(bytes).then(
      (read) => void expect(read).toEqual(expected),
      (error) => void expect(error).toBeInstanceOf(StartupError),
    ),
  );
  await fc.assert(property, QUICK);
});

test("whatever is inside the gzip, the reader refuses it in words or gives the rows that its manifest counts", async () => {
  const property = fc.asyncProperty(fc.oneof(spliced(text), fc.json(), fc.uint8Array()), (content) =>
    decode(gzipSync(content)).then(
      ({ manifest, rows }) => void expect(rows.map((row) => row.length)).toEqual(Array(rowsIn(manifest)).fill(2)),
      (error) => void expect(error).toBeInstanceOf(StartupError),
    ),
  );
  await fc.assert(property, QUICK);
});

test.each([
  ["a row too few", gzipSync(String(text).replace('["one",null]\n', "")), "ends too early"],
  ["a second backup after it", Buffer.concat([whole, whole]), "goes on after its last row"],
  ["a newer format", gzipSync('{"format":"chorus-backup","formatVersion":2}\n'), /newer Chorus.*format 2.*Upgrade/],
])("a file with %s is refused", async (_, bytes, words) => {
  await expect(decode(bytes)).rejects.toThrow(words);
});
