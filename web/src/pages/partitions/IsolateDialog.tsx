import { useState } from "react";
import { ChangeDialog } from "../../actions/ChangeDialog";
import { type Api, api, reply } from "../../api/client";
import { useSession } from "../../api/session";
import { t } from "../../i18n";
import { Field } from "../../ui/layout";
import { Notice } from "../../ui/Notice";
import { Text } from "../../ui/Text";
import { RecordView } from "./RecordView";

export type Place = Pick<Api["Partition"], "group" | "topic" | "partition">;

function Preview({ isolation }: { isolation: Api["Isolation"] }) {
  const { records, saved_to: place, committed, resume_at: resume, members, first_records: first } = isolation;
  const mustStop = useSession().server.broker === "kafka" && members > 0;
  if (records === 0) return <Notice tone="info" title={t("isolate.nothing", { committed })} />;
  return (
    <>
      <p>
        <Text>{t("isolate.summary", { count: records, place, committed, resume })}</Text>
      </p>
      <div className="stack scroll">
        {first.map((record) => (
          <RecordView key={record.offset} record={record} />
        ))}
      </div>
      {mustStop && (
        <Notice tone="warning" title={t("isolate.mustStop", { count: members })}>
          {t("isolate.mustStop.about")}
        </Notice>
      )}
    </>
  );
}

interface Props {
  place: Place;
  onStarted: (job: string) => void;
  onClose: () => void;
}

export function IsolateDialog({ place, onStarted, onClose }: Props) {
  const [typed, setTyped] = useState("");
  const through = typed.trim() || undefined;

  const send = async (change: Api["Change"]) => {
    const answer = await reply(
      api.POST("/isolate", { body: { ...place, through, wait: true, ...change, background: change.execute } }),
    );
    if ("result" in answer) return { data: answer };
    // It may wait for minutes, so the page follows it, and the dialog is done.
    onStarted(answer.id);
    return { data: { result: undefined, notes: [] } };
  };

  return (
    <ChangeDialog<Api["Isolation"] | undefined>
      title={t("isolate.action")}
      verb={(preview) => (preview ? t("isolate.verb", { count: preview.records }) : t("isolate.action"))}
      inputs={typed}
      send={send}
      preview={(isolation) => isolation && <Preview isolation={isolation} />}
      hasEffect={(isolation) => !!isolation?.records}
      onClose={onClose}
    >
      <Field label={t("isolate.through")} hint={t("isolate.through.hint")}>
        <input className="mono" inputMode="numeric" value={typed} onChange={(event) => setTyped(event.target.value)} />
      </Field>
    </ChangeDialog>
  );
}
