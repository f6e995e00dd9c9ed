import { Download } from "lucide-react";
import { useMemo, useState } from "react";
import { t } from "../i18n";
import { size } from "../i18n/format";
import { CopyButton } from "../ui/Copy";
import { Segments } from "../ui/Segments";
import { Escaped } from "../ui/Text";
import { type Bytes, HEX_ROW, reveal, rowsOf, toArray, toHex } from "./bytes";
import { bestForm, type Form, write } from "./draft";
import { TOKEN } from "./json";

// More would make the page slow. The download has it all.
const MOST_SHOWN = 50_000;

export const formChoices = (json: boolean) =>
  (["json", "text", "hex"] as const).map((value) => ({
    value,
    label: t(`value.${value}`),
    disabled: value === "json" && !json,
  }));

function tokenClass(token: string, next?: string): string | undefined {
  if (token.startsWith('"')) return next === ":" ? "json-name" : "json-string";
  if (/^[-\d]/.test(token)) return "json-number";
  return /^[a-z]/.test(token) ? "json-word" : undefined;
}

function Json({ text }: { text: string }) {
  const parts = text.split(TOKEN);
  return parts.map((part, at) => {
    const name = at % 2 ? tokenClass(part, parts[at + 2]) : undefined;
    return name ? (
      <bdi key={at} className={name}>
        <Escaped text={part} />
      </bdi>
    ) : (
      part
    );
  });
}

function dump(bytes: Bytes): string {
  const line = (row: Bytes, at: number) =>
    `${(at * HEX_ROW).toString(16).padStart(8, "0")}  ${toHex(row).padEnd(HEX_ROW * 3)} ${row.replace(/[^ -~]/g, "·")}`;
  return rowsOf(bytes).map(line).join("\n");
}

/** A little more than is shown, unless it is all. */
function beginning(bytes: Bytes, form: Form): string {
  if (form === "json") return write(bytes, form);
  // A character has four bytes at most.
  return form === "hex" ? dump(bytes.slice(0, MOST_SHOWN)) : write(bytes.slice(0, 4 * MOST_SHOWN + 4), form);
}

function download(bytes: Bytes, name: string) {
  const href = URL.createObjectURL(new Blob([toArray(bytes)], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

interface Props {
  bytes: Bytes;
  /** What the server's decoder made of them. */
  decoded?: string;
  /** For the download. */
  name: string;
}

/** Give it a new `key` with new bytes. */
export function ValueViewer({ bytes, decoded, name }: Props) {
  const [best] = useState(() => bestForm(bytes));
  const [form, setForm] = useState<Form | "decoded">(decoded ? "decoded" : best);
  const choices = [
    ...(decoded ? [{ value: "decoded", label: t("value.decoded") } as const] : []),
    ...formChoices(best === "json"),
  ];
  const whole = () => (form === "decoded" ? (decoded ?? "") : write(bytes, form));
  const text = useMemo(
    () => (form === "decoded" ? reveal(decoded ?? "") : beginning(bytes, form)),
    [bytes, decoded, form],
  );
  const shown = text.slice(0, MOST_SHOWN);
  return (
    <div className="stack-s">
      <div className="row">
        <Segments label={t("value.form")} value={form} choices={choices} onChange={setForm} />
        <span className="muted small push">{size(bytes.length)}</span>
        <CopyButton text={whole} />
        <button
          className="icon"
          aria-label={t("value.download")}
          title={t("value.download")}
          onClick={() => download(bytes, name)}
        >
          <Download />
        </button>
      </div>
      <pre className={`code tall ${form}`} tabIndex={0} aria-label={t("value.title")}>
        {form === "json" ? <Json text={shown} /> : <Escaped text={shown} />}
      </pre>
      {shown.length < text.length && <p className="muted small">{t("value.cut")}</p>}
    </div>
  );
}
