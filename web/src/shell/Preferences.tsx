import { Monitor, Moon, Sun } from "lucide-react";
import { language, t } from "../i18n";
import { Segments } from "../ui/Segments";
import { preference } from "./preference";

const theme = preference("theme", ["system", "light", "dark"], "system", (value) => {
  document.documentElement.dataset.theme = value;
});

const THEME_ICONS = { system: <Monitor />, light: <Sun />, dark: <Moon /> };
const LANGUAGE_NAMES = { en: "EN", "zh-CN": "中文" };

export function Preferences() {
  return (
    <div className="row preferences">
      <Segments
        label={t("nav.language")}
        value={language.useValue()}
        choices={language.choices.map((value) => ({ value, label: LANGUAGE_NAMES[value] }))}
        onChange={language.set}
      />
      <Segments
        label={t("nav.theme")}
        value={theme.useValue()}
        choices={theme.choices.map((value) => ({ value, label: t(`theme.${value}`), icon: THEME_ICONS[value] }))}
        onChange={theme.set}
      />
    </div>
  );
}
