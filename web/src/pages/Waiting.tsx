import { Hourglass, Play, ShieldAlert } from "lucide-react";
import { useState } from "react";
import { ChangeDialog } from "../actions/ChangeDialog";
import { type Api, api, refresh } from "../api/client";
import { usePages } from "../api/pages";
import { useOverview, useSession } from "../api/session";
import { ClassTag, Place } from "../cases/labels";
import { t } from "../i18n";
import { number } from "../i18n/format";
import { useAddress } from "../shell/address";
import { Badge } from "../ui/Badge";
import { Card, Page } from "../ui/layout";
import { Notice } from "../ui/Notice";
import { Search } from "../ui/Search";
import { Select } from "../ui/Select";
import { Empty, Loaded, PagedTable } from "../ui/states";
import type { Column } from "../ui/Table";
import { Text } from "../ui/Text";
import { Time } from "../ui/Time";
import { toast } from "../ui/Toasts";

// Each look reads the group's retry log.
const REFRESH_MS = 15_000;
// A record leaves the list only once the consumer has acted on it.
const CONSUMER_ACTS_MS = 1500;
const ICONS = { quarantine_now: ShieldAlert, retry_now: Play };

interface Ending {
  how: keyof typeof ICONS;
  filter: Api["WaitingFilter"];
}

function EndDialog({ how, filter, onClose }: Ending & { onClose: () => void }) {
  return (
    <ChangeDialog<Api["WaitingSummary"]>
      title={t(`${how}.action`)}
      verb={(preview) => (preview ? t(`${how}.verb`, { count: preview.selected }) : t(`${how}.action`))}
      send={(change) => api.POST("/waiting", { body: { ...filter, [how]: true, background: true, ...change } })}
      hasEffect={({ selected }) => selected > 0}
      onDone={({ selected }) => {
        toast(t(`${how}.done`, { count: selected }));
        setTimeout(() => void refresh(), CONSUMER_ACTS_MS);
      }}
      onClose={onClose}
    >
      <p className="muted">{t(`${how}.about`)}</p>
    </ChangeDialog>
  );
}

function Buttons({
  filter,
  small,
  onEnd,
}: {
  filter: Ending["filter"];
  small?: boolean;
  onEnd: (ending: Ending) => void;
}) {
  return (["quarantine_now", "retry_now"] as const).map((how) => {
    const [Icon, label] = [ICONS[how], t(`${how}.action`)];
    return (
      <button
        key={how}
        className={small ? "icon" : undefined}
        aria-label={label}
        title={label}
        onClick={() => onEnd({ how, filter })}
      >
        <Icon /> {!small && label}
      </button>
    );
  });
}

function columns(): Column<Api["WaitingRecord"]>[] {
  const summary = (row: Api["WaitingRecord"]) => (
    <>
      <span className="title clip">
        <Place {...row} />
      </span>
      <small className="clip">
        <ClassTag name={row.class} /> {row.reason && <Text>{row.reason}</Text>}
      </small>
    </>
  );
  return [
    { title: t("field.record"), className: "main", cell: summary },
    {
      title: t("field.key"),
      className: "extra capped",
      cell: ({ key }) => (
        <span className="clip">
          <Text mono>{key}</Text>
        </span>
      ),
    },
    { title: t("field.state"), cell: ({ state }) => <Badge kind="wait" value={state} /> },
    { title: t("field.attempts"), className: "number extra", cell: ({ attempts }) => number(attempts) },
    { title: t("did.first-failure"), className: "number muted extra", cell: (row) => <Time at={row.first_failure} /> },
    { title: t("field.due"), className: "number", cell: ({ due }) => <Time at={due} /> },
  ];
}

function Records({ group, topic, choices }: { group: string; topic: string; choices: Api["Subscription"][] }) {
  const address = useAddress();
  const { isOperator, maySearch } = useSession();
  const [ending, setEnding] = useState<Ending>();
  const filter = { group, topic: [topic], error: address.get("error") };
  const records = usePages(
    ["waiting", filter],
    (paging, signal) => api.GET("/waiting", { params: { query: { filter, ...paging } }, signal }),
    REFRESH_MS,
  );
  const items = records.data?.items ?? [];
  const name = (each: { group: string; topic: string }) => `${each.group} · ${each.topic}`;
  const choose = (chosen: string) => {
    const next = choices.find((each) => name(each) === chosen);
    address.set({ group: next?.group, topic: next?.topic });
  };
  const ofOne: Column<Api["WaitingRecord"]> = {
    title: "",
    cell: ({ partition, offset }) => (
      <Buttons small filter={{ group, topic: [topic], partition, offset }} onEnd={setEnding} />
    ),
  };
  const empty = (
    <Empty icon={Hourglass} title={t("waiting.none")}>
      {!!records.data?.topics_without_log.length && t("waiting.foreign")}
    </Empty>
  );
  return (
    <>
      <div className="row">
        <Select
          label={t("field.group")}
          value={name({ group, topic })}
          options={choices.map((each) => [name(each), name(each) + (each.waiting ? ` (${number(each.waiting)})` : "")])}
          onChange={choose}
        />
        {maySearch && (
          <Search
            label={t("filter.error.hint")}
            value={filter.error ?? ""}
            onSearch={(error) => address.set({ error })}
          />
        )}
        {isOperator && items.length > 0 && <Buttons filter={filter} onEnd={setEnding} />}
      </div>
      {items.some(({ owned }) => !owned) && (
        <Notice tone="warning" title={t("alert.unowned")}>
          {t("waiting.unowned")}
        </Notice>
      )}
      <PagedTable
        label={t("nav.waiting")}
        query={records}
        columns={isOperator ? [...columns(), ofOne] : columns()}
        empty={empty}
      />
      {ending && <EndDialog {...ending} onClose={() => setEnding(undefined)} />}
    </>
  );
}

function Chosen({ subscriptions }: { subscriptions: Api["Subscription"][] }) {
  const address = useAddress();
  const choices = subscriptions.toSorted((a, b) => (b.waiting ?? -1) - (a.waiting ?? -1));
  // The busiest at first. It stays chosen when another overtakes it.
  const [usual, setUsual] = useState(choices[0]);
  if (!usual && choices[0]) setUsual(choices[0]);
  const [group, topic] = [address.get("group") ?? usual?.group, address.get("topic") ?? usual?.topic];
  if (group && topic) return <Records group={group} topic={topic} choices={choices} />;
  return (
    <Card>
      <Empty icon={Hourglass} title={t("partitions.none")}>
        {t("partitions.none.about")}
      </Empty>
    </Card>
  );
}

export function Waiting() {
  return (
    <Page title={t("nav.waiting")} about={t("waiting.about")}>
      <Loaded query={useOverview()}>{({ subscriptions }) => <Chosen subscriptions={subscriptions} />}</Loaded>
    </Page>
  );
}
