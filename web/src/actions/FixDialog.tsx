import { Plus, X } from "lucide-react";
import { useState } from "react";
import { type Api, api } from "../api/client";
import { t } from "../i18n";
import { Notice } from "../ui/Notice";
import { Segments } from "../ui/Segments";
import { Select } from "../ui/Select";
import { Text } from "../ui/Text";
import { toast } from "../ui/Toasts";
import { ChangeDialog } from "./ChangeDialog";
import { Differences } from "./Differences";
import type { ActionProps } from "./target";

const BLANK = { kind: "set", pointer: "", json: "" };
type Edit = typeof BLANK;

function EditRow({ edit, onChange, onRemove }: { edit: Edit; onChange: (edit: Edit) => void; onRemove?: () => void }) {
  const box = (name: "pointer" | "json", placeholder: string) => (
    <input
      className="mono grow"
      aria-label={t(`fix.${name}`)}
      placeholder={placeholder}
      data-autofocus
      spellCheck={false}
      value={edit[name]}
      onChange={(event) => onChange({ ...edit, [name]: event.target.value })}
    />
  );
  return (
    <div className="row">
      <Select
        label={t("fix.kind")}
        value={edit.kind}
        options={[
          ["set", t("fix.set")],
          ["remove", t("fix.remove")],
        ]}
        onChange={(kind) => onChange({ ...edit, kind })}
      />
      {box("pointer", "/currency")}
      {edit.kind === "set" && <>= {box("json", '"EUR"')}</>}
      <button type="button" className="icon" aria-label={t("fix.drop")} disabled={!onRemove} onClick={onRemove}>
        <X />
      </button>
    </div>
  );
}

function Edits({ edits, onChange }: { edits: Edit[]; onChange: (edits: Edit[]) => void }) {
  return (
    <div className="stack-s">
      {edits.map((edit, at) => (
        <EditRow
          key={at}
          edit={edit}
          onChange={(next) => onChange(edits.with(at, next))}
          onRemove={edits.length > 1 ? () => onChange(edits.toSpliced(at, 1)) : undefined}
        />
      ))}
      <div className="row">
        <button type="button" onClick={() => onChange([...edits, BLANK])}>
          <Plus /> {t("fix.add")}
        </button>
        <small className="grow">{t("fix.hint")}</small>
      </div>
    </div>
  );
}

function Preview({ report }: { report: Api["FixReport"] }) {
  const { changed, unchanged, failed, refusals, diffs } = report;
  return (
    <>
      <Notice tone={failed ? "warning" : "info"} title={t("fix.summary", { changed, unchanged, failed })}>
        {refusals.slice(0, 3).map(({ id, why }) => (
          <p key={id}>
            <code>{id}</code> <Text>{why}</Text>
          </p>
        ))}
      </Notice>
      {diffs.length > 0 && (
        <div className="stack scroll">
          <Differences diffs={diffs} />
        </div>
      )}
    </>
  );
}

export function announceFix({ changed, failed }: Api["FixReport"]) {
  if (failed) toast(t("fix.partly", { changed, failed }), "danger");
  else toast(t("fix.done", { count: changed }));
}

/** The same change to the fields of any number of values. */
export function FixDialog({ target, onDone, onClose }: ActionProps) {
  const [way, setWay] = useState<"fields" | "revert">("fields");
  const [edits, setEdits] = useState([BLANK]);
  const fields = {
    set: edits.filter(({ kind }) => kind === "set").map(({ pointer, json }) => `${pointer}=${json}`),
    remove: edits.filter(({ kind }) => kind === "remove").map(({ pointer }) => pointer),
  };
  const how =
    way === "revert" ? { revert: true } : Object.fromEntries(Object.entries(fields).filter(([, all]) => all.length));
  const complete = way === "revert" || edits.every(({ kind, pointer, json }) => pointer && (json || kind === "remove"));
  return (
    <ChangeDialog<Api["FixReport"]>
      title={t("fix.action")}
      verb={(preview) => (preview ? t("fix.verb", { count: preview.changed }) : t("fix.action"))}
      inputs={complete ? JSON.stringify(how) : null}
      send={(change, seen) => api.POST("/fix", { body: { ...target, up_to: seen?.up_to, ...how, ...change } })}
      preview={(report) => <Preview report={report} />}
      hasEffect={({ changed }) => changed > 0}
      onDone={(report) => {
        announceFix(report);
        onDone?.();
      }}
      onClose={onClose}
    >
      <Segments
        label={t("fix.kind")}
        value={way}
        choices={(["fields", "revert"] as const).map((value) => ({ value, label: t(`fix.${value}`) }))}
        onChange={setWay}
      />
      {way === "fields" && <Edits edits={edits} onChange={setEdits} />}
    </ChangeDialog>
  );
}
