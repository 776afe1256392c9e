import i18next from "i18next";
import { initReactI18next } from "react-i18next";
import activity from "./activity/en.ts";
import type admin from "./admin/en.ts";
import documents from "./documents/en.ts";
import editor from "./editor/en.ts";
import exporting from "./export/en.ts";
import graph from "./graph/en.ts";
import ideas from "./ideas/en.ts";
import inbox from "./inbox/en.ts";
import language from "./language/en.ts";
import type login from "./login/en.ts";
import notifications from "./notifications/en.ts";
import type onboarding from "./onboarding/en.ts";
import type people from "./people/en.ts";
import projects from "./projects/en.ts";
import proposals from "./proposals/en.ts";
import search from "./search/en.ts";
import type settings from "./settings/en.ts";
import shared from "./shared/en.ts";
import shell from "./shell/en.ts";
import tasks from "./tasks/en.ts";
import ui from "./ui/en.ts";
import type workspace from "./workspace/en.ts";

/** Each folder keeps its own strings, as the namespace of its name. */
const en = {
  activity,
  documents,
  editor,
  export: exporting,
  graph,
  ideas,
  inbox,
  language,
  notifications,
  search,
  projects,
  proposals,
  shared,
  shell,
  tasks,
  ui,
};

/** These stay off the first page: each folder adds its own when its code loads. */
interface OnDemand {
  admin: typeof admin;
  login: typeof login;
  onboarding: typeof onboarding;
  people: typeof people;
  settings: typeof settings;
  workspace: typeof workspace;
}

declare module "i18next" {
  interface CustomTypeOptions {
    defaultNS: "ui";
    resources: typeof en & OnDemand;
  }
}

i18next.use(initReactI18next).init({
  lng: "en",
  fallbackLng: "en",
  resources: { en },
  defaultNS: "ui",
  // React escapes what it renders. For the same reason, no user's text may pass through <Trans> as a value.
  interpolation: { escapeValue: false },
});
