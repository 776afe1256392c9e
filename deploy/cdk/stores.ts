import { Duration, Names, RemovalPolicy, Token } from "aws-cdk-lib";
import * as ec2 from "aws-cdk-lib/aws-ec2";
import * as ecs from "aws-cdk-lib/aws-ecs";
import * as elasticache from "aws-cdk-lib/aws-elasticache";
import * as rds from "aws-cdk-lib/aws-rds";
import * as secretsmanager from "aws-cdk-lib/aws-secretsmanager";
import type { Construct } from "constructs";

/** What a task needs to reach a store. */
export interface Store {
  connections: ec2.Connections;
  environment: Record<string, string>;
  secrets: Record<string, ecs.Secret>;
  /** The tasks start once this exists. */
  resource: Construct;
}

const USER = "chorus";
const DATABASE = "chorus";
const REDIS_PORT = 6379;
const ISOLATED = { subnetType: ec2.SubnetType.PRIVATE_ISOLATED };

export function generatedPassword(scope: Construct, id: string, description: string): secretsmanager.Secret {
  const generateSecretString = { passwordLength: 32, excludePunctuation: true };
  return new secretsmanager.Secret(scope, id, { description, generateSecretString });
}

export function addPostgres(scope: Construct, vpc: ec2.IVpc): Store {
  const secret = new rds.DatabaseSecret(scope, "DatabaseSecret", { username: USER });
  const cluster = new rds.DatabaseCluster(scope, "Database", {
    engine: rds.DatabaseClusterEngine.auroraPostgres({ version: rds.AuroraPostgresEngineVersion.VER_16_13 }),
    writer: rds.ClusterInstance.serverlessV2("Writer"),
    serverlessV2MinCapacity: 0.5,
    serverlessV2MaxCapacity: 8,
    vpc,
    vpcSubnets: ISOLATED,
    credentials: rds.Credentials.fromSecret(secret, USER),
    defaultDatabaseName: DATABASE,
    parameters: { "rds.force_ssl": "1" },
    storageEncrypted: true,
    backup: { retention: Duration.days(7) },
    removalPolicy: RemovalPolicy.SNAPSHOT,
  });

  return {
    resource: cluster,
    connections: cluster.connections,
    environment: {
      DB_HOST: cluster.clusterEndpoint.hostname,
      DB_PORT: Token.asString(cluster.clusterEndpoint.port),
      DB_USERNAME: USER,
      DB_NAME: DATABASE,
      // The Dockerfile's "aws" stage holds the authorities that this checks against.
      PGSSLMODE: "verify-full",
    },
    secrets: { DB_PASSWORD: ecs.Secret.fromSecretsManager(secret, "password") },
  };
}

export function addRedis(scope: Construct, vpc: ec2.IVpc): Store {
  // These names are shared by the whole region, and must be short and in lower case.
  const name = Names.uniqueResourceName(scope, { maxLength: 28 }).toLowerCase();
  const password = generatedPassword(scope, "RedisPassword", "The password of Chorus's Redis user");
  const user = new elasticache.CfnUser(scope, "RedisUser", {
    engine: "redis",
    userId: `${name}-app`,
    userName: USER,
    accessString: "on ~* &* +@all",
    // A reference, which CloudFormation resolves.
    passwords: [password.secretValue.unsafeUnwrap()],
  });
  // A group must have a user named "default", and ElastiCache's own lets anyone in.
  const nobody = new elasticache.CfnUser(scope, "RedisDefaultUser", {
    engine: "redis",
    userId: `${name}-default`,
    userName: "default",
    accessString: "off -@all",
    noPasswordRequired: true,
  });
  const users = new elasticache.CfnUserGroup(scope, "RedisUsers", {
    engine: "redis",
    userGroupId: name,
    userIds: [user.ref, nobody.ref],
  });

  const firewall = new ec2.SecurityGroup(scope, "RedisFirewall", { vpc, allowAllOutbound: false });
  const cache = new elasticache.CfnServerlessCache(scope, "Redis", {
    engine: "redis",
    majorEngineVersion: "7",
    serverlessCacheName: name,
    userGroupId: users.ref,
    subnetIds: vpc.selectSubnets(ISOLATED).subnetIds,
    securityGroupIds: [firewall.securityGroupId],
  });

  return {
    resource: cache,
    connections: new ec2.Connections({ securityGroups: [firewall], defaultPort: ec2.Port.tcp(REDIS_PORT) }),
    environment: {
      REDIS_HOST: cache.attrEndpointAddress,
      REDIS_PORT: String(REDIS_PORT),
      REDIS_USERNAME: USER,
      // A serverless cache speaks nothing else.
      REDIS_TLS: "true",
    },
    secrets: { REDIS_PASSWORD: ecs.Secret.fromSecretsManager(password) },
  };
}
