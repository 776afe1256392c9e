import type { PluginApi } from "./api.ts";
import { registerHooks } from "./hooks.ts";
import { wakeService } from "./service.ts";

export default {
  id: "chorus",
  name: "Chorus",
  register(api: PluginApi): void {
    registerHooks(api);
    if (api.pluginConfig?.wakes !== false) api.registerService(wakeService(api));
  },
};
