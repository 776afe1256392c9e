// The server as `npm run dev` starts it, with the address of Vite, which then has the web app. It is in no build.
import { reportFailure } from "./failure.ts";
import { serve } from "./serve.ts";

const [viteUrl = ""] = process.argv.slice(2);

await serve({}, () => viteUrl).catch(reportFailure);
