import i18next from "i18next";
import onboarding from "../onboarding/en.ts";
import settings from "./en.ts";

// Settings and the setup guide show each other's parts, so both screens load both.
i18next.addResourceBundle("en", "onboarding", onboarding);
i18next.addResourceBundle("en", "settings", settings);
