import { Radar, ShieldAlert } from "lucide-react";
import { useState } from "react";
import { type Api, hooks, href, LIVE } from "../../api/client";
import { useOverview, useSession } from "../../api/session";
import { partitionName } from "../../cases/labels";
import { t, translated } from "../../i18n";
import { compact, number, seconds } from "../../i18n/format";
import { useAddress } from "../../shell/address";
import { Badge, isTrouble, statusTone } from "../../ui/Badge";
import { Command } from "../../ui/Copy";
import { Card, Facts, Page, Stat } from "../../ui/layout";
import { Notice } from "../../ui/Notice";
import { Empty, Loaded } from "../../ui/states";
import { Text } from "../../ui/Text";
import { IsolateDialog } from "./IsolateDialog";
import { IsolateJob } from "./IsolateJob";
import { RecordView } from "./RecordView";
import { Subscriptions } from "./Subscriptions";

function Diagnosis({ row: { status, note } }: { row: Api["Partition"] }) {
  const tone = statusTone(status);
  return (
    <Notice tone={tone === "neutral" ? "info" : tone} title={t(`status.${status}.about`)}>
      {status === "stuck" && <p>{t("status.stuck.advice")}</p>}
      {note && <Text>{translated(note)}</Text>}
    </Notice>
  );
}

function Details({ row }: { row: Api["Partition"] }) {
  const rate = (value: number | null) => value !== null && t("partitions.rate", { rate: compact(value) });
  return (
    <>
      <div className="stats">
        <Stat
          label={t("field.lag")}
          value={row.lag === null ? "—" : number(row.lag)}
          tone={isTrouble(row.status) ? "danger" : ""}
        />
        <Stat label={t("field.still")} value={seconds(row.for) ?? "—"} />
        <Stat label={t("field.committed")} value={row.committed ?? "—"} />
        <Stat label={t("field.end")} value={row.end ?? "—"} />
      </div>
      {row.record && (
        <Card title={t("partitions.record")}>
          <RecordView record={row.record} />
        </Card>
      )}
      <Card>
        <Facts
          across
          rows={[
            [
              t("field.member"),
              `${row.client}${row.host}` ? <Text>{`${row.client} ${row.host}`}</Text> : t("partitions.noMember"),
            ],
            [t("field.consumed"), rate(row.consumed)],
            [t("field.produced"), rate(row.produced)],
            [t("field.delay"), seconds(row.delay)],
            [t("field.drain"), seconds(row.drain)],
          ]}
        />
      </Card>
    </>
  );
}

export function Partition({ partition }: { partition: number }) {
  const address = useAddress();
  const place = { group: address.get("group") ?? "", topic: address.get("topic") ?? "", partition };
  const { group, topic } = place;
  const job = address.get("job");
  const found = hooks.useQuery("get", "/partitions", { params: { query: place } }, LIVE);
  const siblings = useOverview().data?.subscriptions.filter((each) => each.group === group && each.topic === topic);
  const { isOperator } = useSession();
  const [isolating, setIsolating] = useState(false);
  const row = found.data?.items[0];
  const name = partitionName(row ?? place);
  return (
    <Page
      title={`${topic}[${name}]`}
      parent={{ href: href("/partitions", { group, topic }), label: t("nav.partitions") }}
      heading={<Text>{t("partitions.heading", { partition: name, topic })}</Text>}
      about={
        <>
          {row && <Badge kind="status" value={row.status} />} {t("field.group")} <Text mono>{group}</Text>
        </>
      }
      actions={
        isOperator &&
        !!row?.lag && (
          <button className={isTrouble(row.status) && !job ? "primary" : undefined} onClick={() => setIsolating(true)}>
            <ShieldAlert /> {t("isolate.action")}
          </button>
        )
      }
    >
      {job && isOperator && <IsolateJob id={job} place={place} />}
      <Loaded query={found}>
        {({ command }) => (
          <>
            {row && !job && <Diagnosis row={row} />}
            {row ? <Details row={row} /> : <Empty icon={Radar} title={t("partitions.unseen")} />}
            {!!siblings?.length && <Subscriptions subscriptions={siblings} />}
            <Command line={command} />
          </>
        )}
      </Loaded>
      {isolating && (
        <IsolateDialog place={place} onStarted={(id) => address.set({ job: id })} onClose={() => setIsolating(false)} />
      )}
    </Page>
  );
}
