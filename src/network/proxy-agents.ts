// Loaded only when a proxy is used. A plugin has it in a file of its own, which a hook otherwise never reads.
export { HttpProxyAgent } from "http-proxy-agent";
export { HttpsProxyAgent } from "https-proxy-agent";
