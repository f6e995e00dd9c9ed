import { useMemo, useState } from "react";
import { t } from "../i18n";
import { size } from "../i18n/format";
import { Notice } from "../ui/Notice";
import { Segments } from "../ui/Segments";
import { useSettled } from "../ui/settled";
import { type Bytes, ESCAPE } from "./bytes";
import { Diff } from "./Diff";
import { convert, open, read } from "./draft";
import { isJson } from "./json";
import { formChoices } from "./ValueViewer";

const READ_AT_ONCE = 20_000;

/** A text box with more is too slow to type in. */
export const MOST_EDITED = 2 ** 20;

export function useEditor(original: Bytes | null) {
  const [draft, setDraft] = useState(() => open(original ?? ""));
  const [isNull, setNull] = useState(original === null);
  // A large value is read back only in a pause, so that typing stays quick.
  const paused = useSettled(draft);
  const settled = draft.text.length < READ_AT_ONCE ? draft : paused;
  const reading = useMemo(() => read(settled), [settled]);
  const value = isNull ? null : reading.bytes;
  const ready = settled === draft && value !== undefined && value !== original;
  return { original, draft, setDraft, isNull, setNull, problem: reading.problem, value, ready };
}

function Outcome({ editor: { original, draft, problem, value } }: { editor: ReturnType<typeof useEditor> }) {
  if (value === undefined) {
    return (
      <Notice tone="warning" title={t(draft.form === "hex" ? "editor.notHex" : "editor.notJson")}>
        {problem}
      </Notice>
    );
  }
  if (value === original) return <p className="placeholder">{t("editor.unchanged")}</p>;
  return (
    <>
      <Diff before={original} after={value} />
      {original !== null && value !== null && (
        <p className="muted small">{t("editor.sizes", { before: size(original.length), after: size(value.length) })}</p>
      )}
    </>
  );
}

export function Editor({ editor }: { editor: ReturnType<typeof useEditor> }) {
  const { draft, setDraft, isNull, setNull, value } = editor;
  const json = useMemo(() => draft.form === "json" || isJson(value ?? ""), [draft.form, value]);
  return (
    <div className="columns">
      <div className="stack-s">
        <div className="row">
          <Segments
            label={t("value.form")}
            value={draft.form}
            choices={formChoices(json)}
            onChange={(form) => setDraft(convert(draft, form))}
          />
          <label className="check push">
            <input type="checkbox" checked={isNull} onChange={(event) => setNull(event.target.checked)} />
            {t("editor.null")}
          </label>
        </div>
        <textarea
          className="code editor"
          aria-label={t("editor.value")}
          data-autofocus
          dir="ltr"
          spellCheck={false}
          autoCapitalize="off"
          disabled={isNull}
          value={draft.text}
          onChange={(event) => setDraft({ ...draft, text: event.target.value })}
        />
        <p className="muted small">
          {t(`editor.hint.${draft.form}`)} {ESCAPE.test(draft.text) && t("editor.hint.escapes")}
        </p>
      </div>
      <div className="stack-s">
        <h3 className="row control-high">{t("diff.title")}</h3>
        <Outcome editor={editor} />
      </div>
    </div>
  );
}
