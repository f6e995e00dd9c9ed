import { Radar } from "lucide-react";
import { Link } from "wouter";
import { type Api, api } from "../../api/client";
import { usePages } from "../../api/pages";
import { useOverview } from "../../api/session";
import { Place } from "../../cases/labels";
import { partitionHref } from "../../charts/HeatMap";
import { Series } from "../../charts/Series";
import { useSpan } from "../../charts/span";
import { t } from "../../i18n";
import { number, seconds } from "../../i18n/format";
import { useAddress } from "../../shell/address";
import { Badge } from "../../ui/Badge";
import { Page } from "../../ui/layout";
import { Search } from "../../ui/Search";
import { Select } from "../../ui/Select";
import { Empty, Loaded, PagedTable } from "../../ui/states";
import type { Column } from "../../ui/Table";
import { Text } from "../../ui/Text";
import { Subscriptions } from "./Subscriptions";

function Rows({ group, topic }: { group: string; topic?: string }) {
  const partitions = usePages(["partitions", group, topic], (paging, signal) =>
    api.GET("/partitions", { params: { query: { group, topic, ...paging } }, signal }),
  );
  const name = (row: Api["Partition"]) => (
    <Link href={partitionHref(row, row.partition)} className="title clip">
      <Place {...row} />
    </Link>
  );
  const columns: Column<Api["Partition"]>[] = [
    { title: t("field.partition"), className: "main", cell: name },
    { title: t("field.state"), cell: ({ status }) => <Badge kind="status" value={status} /> },
    { title: t("field.lag"), className: "number", cell: ({ lag }) => <Text>{lag === null ? null : number(lag)}</Text> },
    { title: t("field.committed"), className: "number extra", cell: ({ committed }) => <Text mono>{committed}</Text> },
    { title: t("field.end"), className: "number extra", cell: ({ end }) => <Text mono>{end}</Text> },
    { title: t("field.still"), className: "number", cell: (row) => <Text>{seconds(row.for)}</Text> },
    { title: t("field.drain"), className: "number extra", cell: ({ drain }) => <Text>{seconds(drain)}</Text> },
    {
      title: t("field.member"),
      className: "extra muted",
      cell: ({ client, host }) => <Text>{`${client} ${host}`.trim()}</Text>,
    },
  ];
  return (
    <PagedTable
      label={t("nav.partitions")}
      query={partitions}
      columns={columns}
      empty={<Empty icon={Radar} title={t("partitions.unseen")} />}
    />
  );
}

export function Partitions() {
  const address = useAddress();
  const [group, topic] = [address.get("group"), address.get("topic")];
  const overview = useOverview();
  const [span, spanControl] = useSpan("1h");
  const all = overview.data?.subscriptions ?? [];
  const ofGroup = all.filter((each) => !group || each.group === group);
  const shown = ofGroup.filter((each) => !topic || each.topic === topic);
  const options = (none: string, names: string[]): [string, string][] => [
    ["", none],
    ...[...new Set(names)].sort().map((name): [string, string] => [name, name]),
  ];
  return (
    <Page title={t("nav.partitions")} about={t("partitions.about")} actions={spanControl}>
      <div className="row">
        <Select
          label={t("field.group")}
          value={group}
          options={options(
            t("partitions.anyGroup"),
            all.map((each) => each.group),
          )}
          onChange={(next) => address.set({ group: next, topic: null })}
        />
        <Select
          label={t("field.topic")}
          value={topic}
          options={options(
            t("partitions.anyTopic"),
            ofGroup.map((each) => each.topic),
          )}
          onChange={(next) => address.set({ topic: next })}
        />
        {all.length < (overview.data?.subscriptions_total ?? 0) && (
          <Search
            label={t("partitions.otherGroup", { count: all.length })}
            onSearch={(next) => address.set({ group: next, topic: null })}
          />
        )}
      </div>
      <Loaded query={overview}>{() => (shown.length > 0 || !group) && <Subscriptions subscriptions={shown} />}</Loaded>
      <Series span={span} group={group} topic={topic} />
      {group && <Rows group={group} topic={topic} />}
    </Page>
  );
}
