import { Check, Copy, Terminal } from "lucide-react";
import { useState } from "react";
import { t } from "../i18n";
import { Text } from "./Text";

const THANKS_MS = 1500;

export function CopyButton({ text }: { text: () => string }) {
  const [copied, setCopied] = useState(false);
  const copy = async () => {
    await navigator.clipboard.writeText(text());
    setCopied(true);
    setTimeout(() => setCopied(false), THANKS_MS);
  };
  const label = t(copied ? "common.copied" : "common.copy");
  return (
    <button type="button" className="icon" aria-label={label} title={label} onClick={() => void copy()}>
      {copied ? <Check /> : <Copy />}
    </button>
  );
}

/** For a POSIX shell. */
export const quoted = (word: string) => `'${word.replaceAll("'", String.raw`'\''`)}'`;

/** The command line that does the same. */
export function Command({ line }: { line: string }) {
  return (
    <div className="command" role="group" aria-label={t("common.command")} title={t("common.command")}>
      <Terminal />
      <code>
        {line.split(/(?<= )(?=--)/).map((option, at) => (
          <span key={at}>
            <Text>{option}</Text>
          </span>
        ))}
      </code>
      <CopyButton text={() => line} />
    </div>
  );
}
