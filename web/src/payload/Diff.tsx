import { diffWordsWithSpace, structuredPatch } from "diff";
import { useMemo } from "react";
import { t } from "../i18n";
import { Escaped } from "../ui/Text";
import { type Bytes, commonEnds, reveal, utf8 } from "./bytes";
import { bestForm, write } from "./draft";

const MOST_LINES = 400;
const LONGEST_LINE = 2000;
const MARGIN = 200;
const TIMEOUT_MS = 300;

/** A long line is cut to where it first differs from its partner. */
function excerpt(text: string, partner: string): string {
  if (text.length <= LONGEST_LINE && partner.length <= LONGEST_LINE) return text;
  const from = Math.max(0, commonEnds(text, partner)[0] - MARGIN);
  const to = from + LONGEST_LINE;
  return (from > 0 ? "…" : "") + text.slice(from, to) + (to < text.length ? "…" : "");
}

function Line({ sign, text, partner }: { sign: string; text: string; partner?: string }) {
  const Mark = sign === "-" ? "del" : "ins";
  const own = excerpt(text, partner ?? "");
  const words =
    partner === undefined ? undefined : diffWordsWithSpace(excerpt(partner, text), own, { maxEditLength: 100 });
  return (
    <div className={`diff-line ${sign === "-" ? "removed" : sign === "+" ? "added" : ""}`}>
      <span className="diff-sign">{sign}</span>
      <span>
        {(words ?? [{ value: own, added: false, removed: false }]).map(({ value, added, removed }, at) => {
          const word = <Escaped key={at} text={value} />;
          return removed ? null : added ? <Mark key={at}>{word}</Mark> : word;
        })}
      </span>
    </div>
  );
}

/** Lines that begin with a space, `-` or `+`. One removed line before one added line shows the words that changed. */
function Hunk({ lines }: { lines: string[] }) {
  const signs = ` ${lines.map((line) => line.charAt(0)).join("")} `;
  const pairedAt = (at: number) => /^[^-]-\+[^+]/.test(signs.slice(at, at + 4));
  const partner = (at: number) => (pairedAt(at) ? lines[at + 1] : pairedAt(at - 1) ? lines[at - 1] : undefined);
  return (
    <div className="diff-hunk">
      {lines.map((line, at) => (
        <Line key={at} sign={line.charAt(0)} text={line.slice(1)} partner={partner(at)?.slice(1)} />
      ))}
    </div>
  );
}

/** The form that is easiest to read among those that show a difference. */
function texts(before: Bytes, after: Bytes): [string, string] {
  const forms = [bestForm(before), bestForm(after)];
  const easiest = forms.includes("hex") ? "hex" : forms.includes("json") ? "json" : "text";
  const form = ([easiest, "text"] as const).find((each) => write(before, each) !== write(after, each)) ?? "hex";
  return [write(before, form), write(after, form)];
}

function hunks(before: Bytes | null, after: Bytes | null): string[][] | undefined {
  const [old, fresh] = texts(before ?? utf8(t("value.null")), after ?? utf8(t("value.null")));
  const patch = structuredPatch("", "", old && `${old}\n`, fresh && `${fresh}\n`, "", "", {
    context: 3,
    timeout: TIMEOUT_MS,
  });
  const all = patch?.hunks.map((hunk) => hunk.lines);
  return all && all.flat().length <= MOST_LINES ? all : undefined;
}

export function Diff({ before, after }: { before: Bytes | null; after: Bytes | null }) {
  const found = useMemo(() => hunks(before, after), [before, after]);
  if (!found) return <p className="muted">{t("diff.tooLarge")}</p>;
  return (
    <div className="diff" role="group" tabIndex={0} aria-label={t("diff.title")}>
      {found.map((lines, at) => (
        <Hunk key={at} lines={lines} />
      ))}
    </div>
  );
}

/** One field before and after, as the server spelled them. */
export function FieldDiff({ before, after }: { before: string; after: string }) {
  return (
    <div className="diff">
      <Hunk lines={[`-${reveal(before)}`, `+${reveal(after)}`]} />
    </div>
  );
}
