import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { type TestContext, test } from "node:test";
import { passwordMatches } from "../../src/features/accounts/secrets.ts";
import { readSettings } from "./settings.ts";

const ARN = "arn:aws:acm:eu-west-1:123456789012:certificate/0a1b2c";
const PASSWORD = ` a "pass" $word \\ é `;

/** Notes each call in place of npm, and so of the CDK's command, which nothing here may run. */
const RECORDER = `#!${process.execPath}
const call = { args: process.argv.slice(2), parameters: process.env.CDK_PARAMETERS, profile: process.env.AWS_PROFILE };
require("node:fs").appendFileSync(process.env.CALLS, JSON.stringify(call) + "\\n");`;

/** A copy of install.sh, with a PATH that holds only the recorder and a few plain tools. */
function checkout(t: TestContext) {
  const root = mkdtempSync(join(tmpdir(), "chorus install-"));
  t.after(() => rmSync(root, { recursive: true }));
  const [bin, calls] = [join(root, "bin"), join(root, "calls")];
  mkdirSync(bin);
  copyFileSync(resolve(import.meta.dirname, "../../install.sh"), join(root, "install.sh"));
  symlinkSync(resolve(import.meta.dirname, ".."), join(root, "deploy"));
  symlinkSync(process.execPath, join(bin, "node"));
  for (const tool of ["bash", "cat", "chmod", "date", "dirname"]) {
    symlinkSync([`/usr/bin/${tool}`, `/bin/${tool}`].find(existsSync), join(bin, tool));
  }
  for (const name of ["npm", "docker"]) writeFileSync(join(bin, name), RECORDER, { mode: 0o755 });

  function run(script: string, answers: string[], env = {}) {
    writeFileSync(calls, "");
    const input = answers.map((answer) => `${answer}\n`).join("");
    const { status, stdout, stderr } = spawnSync(join(root, script), {
      input,
      env: { PATH: bin, CALLS: calls, ...env },
    });
    const made = readFileSync(calls, "utf8")
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line));
    return { status, output: `${stdout}${stderr}`, cdk: made.filter(({ args }) => args.includes("cdk")) };
  }
  return { run, saved: join(root, "default_deploy.sh") };
}

test("install.sh asks again after a bad answer, deploys, and saves a script with no secret in it", async (t) => {
  const { run, saved } = checkout(t);
  const email = "o'ops$(id)@example.com";
  const passwords = ["one thing", "another", "short", "short", PASSWORD, PASSWORD];

  const first = run("install.sh", ["", "no arn", ARN, "chorus.example.com\r", email, ...passwords], {
    AWS_PROFILE: "my work",
  });

  assert.equal(first.status, 0, first.output);
  assert.match(first.output, /not an ARN.*The two differ.*must have 8 to/s);
  const [bootstrap, deploy] = first.cdk;
  assert.deepEqual([bootstrap.args[4], deploy.args[4]], ["bootstrap", "deploy"]);
  const context = Object.fromEntries(deploy.args.slice(5).map((arg) => /^--context=(\w+)=(.*)$/.exec(arg).slice(1)));
  const { stackName, region, domain, superAdmin } = await readSettings((key) => context[key]);
  assert.deepEqual([stackName, region, domain, superAdmin.email], ["Chorus", "eu-west-1", "chorus.example.com", email]);
  assert.ok(await passwordMatches(PASSWORD, /^SuperAdminPasswordHash=(.+)$/.exec(deploy.parameters)[1]));
  const visible = [first.output, readFileSync(saved, "utf8"), ...bootstrap.args, ...deploy.args].join("\n");
  assert.doesNotMatch(visible, /\$word|scrypt/);

  assert.deepEqual(run("default_deploy.sh", []).cdk, [{ args: deploy.args, profile: "my work" }]);
});

test("when its answers run out, install.sh deploys and saves nothing", (t) => {
  const { run, saved } = checkout(t);

  for (const answers of [["Chorus"], ["Chorus", ARN, "chorus.example.com", "root@example.com"]]) {
    const { status, output, cdk } = run("install.sh", answers);
    assert.deepEqual([status, cdk, existsSync(saved)], [1, [], false]);
    assert.match(output, /There was no (answer|password)/);
  }
});
