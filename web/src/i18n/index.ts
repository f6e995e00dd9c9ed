import { preference } from "../shell/preference";
import { en } from "./en";
import { zh } from "./zh";

export type Key = keyof typeof en;

const catalogues: Record<"en" | "zh-CN", Record<Key, string>> = { en, "zh-CN": zh };

export const language = preference(
  "language",
  ["en", "zh-CN"],
  navigator.language.startsWith("zh") ? "zh-CN" : "en",
  (value) => {
    document.documentElement.lang = value;
  },
);

/** `{name}` is filled in. Of `one|other`, `count` chooses. The app draws itself again when the language changes. */
export function t(key: Key, values: Record<string, string | number> = {}): string {
  const [one = "", other = one] = catalogues[language.get()][key].split("|");
  return (values.count === 1 ? one : other).replace(/\{(\w+)\}/g, (_, name: string) =>
    (values[name] ?? "").toLocaleString(language.get()),
  );
}

/** For a word that the server chose, which shows as it is if the catalogue lacks it. */
export function named(kind: string, word: string, values?: Record<string, string | number>, otherwise = word): string {
  const key = `${kind}.${word}`;
  return key in en ? t(key as Key, values) : otherwise;
}

const SAID = Object.entries(en)
  .filter(([key]) => key.startsWith("said."))
  .map(([key, text]) => [key as Key, new RegExp(`^${text.replace(/\{(\w+)\}/g, "(?<$1>.+)")}$`)] as const);

/** The server speaks English. The warnings that decide an action are translated, and the rest stay as they came. */
export function translated(sentence: string): string {
  const [key, pattern] = SAID.find(([, each]) => each.test(sentence)) ?? [];
  return key ? t(key, pattern?.exec(sentence)?.groups) : sentence;
}
