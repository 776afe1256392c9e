import { App } from "aws-cdk-lib";
import { readSettings } from "./settings.ts";
import { ChorusStack } from "./stack.ts";

const app = new App();
new ChorusStack(app, await readSettings((key) => app.node.tryGetContext(key)));
app.synth();
