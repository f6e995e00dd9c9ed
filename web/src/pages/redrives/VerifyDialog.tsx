import { useState } from "react";
import { Link } from "wouter";
import { ChangeDialog } from "../../actions/ChangeDialog";
import { type Api, api } from "../../api/client";
import { named, t } from "../../i18n";
import { Card, Field } from "../../ui/layout";
import { Notice } from "../../ui/Notice";
import { type Column, Table } from "../../ui/Table";
import { Text } from "../../ui/Text";
import { toast } from "../../ui/Toasts";
import type { PlanProps } from "./PlanDialogs";

function Verdicts({ result }: { result: Api["Verification"] }) {
  const { verified, handled, cases, missing, doubled, problems } = result;
  const columns: Column<(typeof problems)[number]>[] = [
    {
      title: t("field.case"),
      cell: ({ id }) => (
        <Link href={`/cases/${id}`} className="mono">
          {id}
        </Link>
      ),
    },
    { title: t("filter.business"), className: "main wrap", cell: (each) => <Text mono>{each.business_key}</Text> },
    { title: t("verify.verdict"), cell: ({ verdict }) => named("verdict", verdict) },
  ];
  return (
    <>
      <Notice tone={verified ? "good" : "warning"} title={t("verify.summary", { handled, cases, missing, doubled })} />
      {problems.length > 0 && (
        <div className="scroll">
          <Card flush>
            <Table label={t("verify.verdict")} columns={columns} rows={problems} />
          </Card>
        </div>
      )}
    </>
  );
}

/** For a consumer that writes no receipts: the proof is the team's own list of what it has processed. */
export function VerifyDialog({ plan: { plan: id }, onClose }: PlanProps) {
  const [pasted, setPasted] = useState("");
  const [file, setFile] = useState<string>();
  const [column, setColumn] = useState("");
  // Another encoding would make every key look missing.
  const garbled = /[\0\uFFFD]/.test(file ?? "");
  const processed = garbled ? "" : (file ?? pasted);
  const body = { processed, column: column || undefined, background: true };
  return (
    <ChangeDialog<Api["Verification"]>
      title={t("verify.title", { plan: id })}
      verb={(preview) => (preview ? t("verify.verb", { count: preview.confirmed }) : t("verify.action"))}
      inputs={processed.trim() ? `${column}\n${processed}` : null}
      send={(change) => api.POST("/plans/{id}/verify", { params: { path: { id } }, body: { ...body, ...change } })}
      preview={(result) => <Verdicts result={result} />}
      hasEffect={({ confirmed }) => confirmed > 0}
      onDone={({ confirmed }) => toast(t("verify.done", { count: confirmed }))}
      onClose={onClose}
    >
      <Field label={t("verify.keys")} hint={t("verify.keys.hint")}>
        <textarea
          className="code"
          rows={4}
          data-autofocus
          disabled={file !== undefined}
          value={pasted}
          onChange={(event) => setPasted(event.target.value)}
        />
      </Field>
      <div className="columns">
        <Field label={t("verify.file")}>
          <input
            type="file"
            onChange={(event) => void Promise.resolve(event.target.files?.[0]?.text()).then(setFile)}
          />
        </Field>
        <Field label={t("verify.column")}>
          <input value={column} onChange={(event) => setColumn(event.target.value)} />
        </Field>
      </div>
      {garbled && <Notice tone="danger" title={t("verify.notUtf8")} />}
    </ChangeDialog>
  );
}
