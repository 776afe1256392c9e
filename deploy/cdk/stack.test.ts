import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { App } from "aws-cdk-lib";
import { Match, Template } from "aws-cdk-lib/assertions";
import { hashPassword, passwordMatches } from "../../src/features/accounts/secrets.ts";
import { readConfig } from "../../src/server/config/config.ts";
import cdkJson from "./cdk.json" with { type: "json" };
import { readSettings } from "./settings.ts";
import { ChorusStack } from "./stack.ts";

const CONTEXT = {
  acmCertificateArn: "arn:aws:acm:eu-west-1:123456789012:certificate/0a1b2c",
  customDomain: "Chorus.Example.com",
  superAdminEmail: "root@example.com",
};

const outdir = mkdtempSync(join(tmpdir(), "chorus-cdk-"));
after(() => rmSync(outdir, { recursive: true }));
const readOut = (name) => JSON.parse(readFileSync(join(outdir, name), "utf8"));

// The app, run as the CDK's command runs it. That command itself would look for an AWS account.
const [, ...appArgs] = cdkJson.app.split(" ");
const synthesis = spawnSync(process.execPath, appArgs, {
  cwd: import.meta.dirname,
  env: { CDK_OUTDIR: outdir, CDK_CONTEXT_JSON: JSON.stringify({ ...cdkJson.context, ...CONTEXT }) },
  encoding: "utf8",
});
assert.equal(synthesis.status, 0, synthesis.stderr);

const template = Template.fromJSON(readOut("Chorus.template.json"));
const all = (type, from = template) => Object.values(from.findResources(type));
const [container] = all("AWS::ECS::TaskDefinition")[0].Properties.ContainerDefinitions;
const subnetsOf = (group) => [1, 2].map((n) => ({ Ref: Match.stringLikeRegexp(`^Vpc${group}Subnet${n}`) }));

test("the stack goes to the certificate's region, and looks nothing up", () => {
  const { artifacts, missing } = readOut("manifest.json");
  assert.equal(artifacts.Chorus.environment, "aws://unknown-account/eu-west-1");
  assert.equal(missing, undefined);
});

test("two tasks run in private subnets, roll back a failed deployment and log for a week", () => {
  template.hasResourceProperties("AWS::ECS::TaskDefinition", { Cpu: "1024", Memory: "2048" });
  template.hasResource("AWS::ECS::Service", {
    DependsOn: Match.arrayWith([Match.stringLikeRegexp("^DatabaseWriter")]),
    Properties: {
      LaunchType: "FARGATE",
      DesiredCount: 2,
      DeploymentConfiguration: { DeploymentCircuitBreaker: { Enable: true, Rollback: true } },
      NetworkConfiguration: { AwsvpcConfiguration: { AssignPublicIp: "DISABLED", Subnets: subnetsOf("Tasks") } },
    },
  });
  template.hasResourceProperties("AWS::Logs::LogGroup", { RetentionInDays: 7 });
});

test("the load balancer serves one host over HTTPS, checks health, and refuses other hosts", () => {
  template.resourceCountIs("AWS::ElasticLoadBalancingV2::Listener", 1);
  template.hasResourceProperties("AWS::ElasticLoadBalancingV2::Listener", {
    Port: 443,
    Protocol: "HTTPS",
    Certificates: [{ CertificateArn: CONTEXT.acmCertificateArn }],
    DefaultActions: [{ Type: "fixed-response", FixedResponseConfig: { StatusCode: "403" } }],
  });
  template.hasResourceProperties("AWS::ElasticLoadBalancingV2::ListenerRule", {
    Conditions: [{ HostHeaderConfig: { Values: ["chorus.example.com"] } }],
  });
  template.hasResourceProperties("AWS::ElasticLoadBalancingV2::TargetGroup", { HealthCheckPath: "/api/health" });
  template.hasResourceProperties("AWS::ElasticLoadBalancingV2::LoadBalancer", {
    LoadBalancerAttributes: Match.arrayWith([{ Key: "idle_timeout.timeout_seconds", Value: "60" }]),
  });
  template.hasOutput("portalURL", { Value: "https://chorus.example.com" });
  template.hasOutput("AlbDnsName", {});
});

test("only port 443 is open to the world, and only the tasks reach the stores", () => {
  const inline = all("AWS::EC2::SecurityGroup").flatMap(({ Properties }) => Properties.SecurityGroupIngress ?? []);
  assert.deepEqual(
    inline.map(({ CidrIp, FromPort, ToPort }) => [CidrIp, FromPort, ToPort]),
    [["0.0.0.0/0", 443, 443]],
  );
  const owner = (group) => /^(Alb|Service|Database|Redis)/.exec(group["Fn::GetAtt"][0])[0];
  const rules = all("AWS::EC2::SecurityGroupIngress").map(
    ({ Properties }) => `${owner(Properties.SourceSecurityGroupId)} -> ${owner(Properties.GroupId)}`,
  );
  assert.deepEqual(rules.sort(), ["Alb -> Service", "Service -> Database", "Service -> Redis"]);
});

test("Aurora is serverless, encrypted, isolated, takes only TLS, and leaves a snapshot", () => {
  template.hasResource("AWS::RDS::DBCluster", {
    DeletionPolicy: "Snapshot",
    Properties: { Engine: "aurora-postgresql", StorageEncrypted: true, BackupRetentionPeriod: 7 },
  });
  template.hasResourceProperties("AWS::RDS::DBInstance", { DBInstanceClass: "db.serverless" });
  template.hasResourceProperties("AWS::RDS::DBSubnetGroup", { SubnetIds: subnetsOf("Stores") });
  template.hasResourceProperties("AWS::RDS::DBClusterParameterGroup", { Parameters: { "rds.force_ssl": "1" } });
});

test("Redis lets in only the user chorus, whose password stays in Secrets Manager", () => {
  template.hasResourceProperties("AWS::ElastiCache::ServerlessCache", {
    UserGroupId: { Ref: "RedisUsers" },
    SubnetIds: subnetsOf("Stores"),
  });
  const users = Object.fromEntries(
    all("AWS::ElastiCache::User").map(({ Properties }) => [Properties.UserName, Properties]),
  );
  assert.match(users.default.AccessString, /^off /);
  assert.match(JSON.stringify(users.chorus.Passwords), /\{\{resolve:secretsmanager:/);
});

test("the server reads the tasks' variables as TLS to both stores, behind one proxy", async () => {
  const resolved = { DB_HOST: "aurora.internal", DB_PORT: "5432", REDIS_HOST: "cache.internal" };
  const secrets = { DB_PASSWORD: "a", DEFAULT_PASSWORD: "b", REDIS_PASSWORD: "c" };
  const given = { ...resolved, ...secrets, SUPER_ADMIN_PASSWORD_HASH: await hashPassword("a password") };
  assert.deepEqual(container.Secrets.map(({ Name }) => Name).sort(), [
    ...Object.keys(secrets),
    "SUPER_ADMIN_PASSWORD_HASH",
  ]);
  const env = Object.fromEntries(
    [...container.Environment, ...container.Secrets].map(({ Name, Value }) => [Name, given[Name] ?? Value]),
  );

  const config = readConfig({}, env, false);

  assert.deepEqual(config.database, { url: "postgres://chorus:a@aurora.internal:5432/chorus" });
  assert.equal(env.PGSSLMODE, "verify-full");
  assert.equal(config.redisUrl, "rediss://chorus:c@cache.internal:6379");
  assert.equal(config.publicUrl.origin, "https://chorus.example.com");
  assert.equal(config.trustProxy, 1);
  assert.equal(config.superAdmin.email, CONTEXT.superAdminEmail);
  assert.equal(config.port, container.PortMappings[0].ContainerPort);
});

test("the image is the stage that trusts Aurora's authorities, built from the sources alone", () => {
  const [{ source }] = Object.values(readOut("Chorus.assets.json").dockerImages);
  const dockerfile = readFileSync(join(outdir, source.directory, "Dockerfile"), "utf8");
  assert.match(
    dockerfile,
    new RegExp(`AS ${source.dockerBuildTarget}\nADD .*rds.* (\\S+)\nENV NODE_EXTRA_CA_CERTS=\\1\n`),
  );

  const files = readdirSync(join(outdir, source.directory), { recursive: true });
  assert.ok(files.includes(join("src", "cli", "main.ts")));
  assert.deepEqual(
    files.filter((file) => /^(\.git|\.env|deploy|dist)|node_modules/.test(file)),
    [],
  );
});

test("the super admin's hash is a hidden parameter, which reaches the tasks as a secret", () => {
  template.hasParameter("SuperAdminPasswordHash", { NoEcho: true, Default: Match.absent() });
  template.hasResourceProperties("AWS::SecretsManager::Secret", { SecretString: { Ref: "SuperAdminPasswordHash" } });
});

test("a password given as context is hashed, and without a domain the load balancer's name is the host", async () => {
  const context = { ...CONTEXT, customDomain: "", superAdminPassword: "correct horse battery" };
  const app = new App({ outdir: join(outdir, "other"), context: { "aws:cdk:disable-asset-staging": true } });
  const other = Template.fromStack(new ChorusStack(app, await readSettings((key) => context[key])));

  assert.doesNotMatch(JSON.stringify(other.toJSON()), /correct horse/);
  const [hash] = all("AWS::SecretsManager::Secret", other).flatMap(({ Properties }) => Properties.SecretString ?? []);
  assert.ok(await passwordMatches(context.superAdminPassword, hash));
  other.hasResourceProperties("AWS::ElasticLoadBalancingV2::ListenerRule", {
    Conditions: [{ HostHeaderConfig: { Values: [{ "Fn::GetAtt": [Match.anyValue(), "DNSName"] }] } }],
  });
});

test("a missing or malformed context value is named", async () => {
  const bad = { acmCertificateArn: "", superAdminEmail: "root", customDomain: "https://a.example", stackName: "1 2" };
  for (const [name, value] of Object.entries(bad)) {
    await assert.rejects(
      readSettings((key) => ({ ...CONTEXT, [name]: value })[key]),
      new RegExp(`${name} must be`),
    );
  }
});
