import { Link } from "wouter";
import { UNRESOLVED } from "../../actions/CaseActions";
import { type Api, href } from "../../api/client";
import { useOverview } from "../../api/session";
import { Series } from "../../charts/Series";
import { useSpan } from "../../charts/span";
import { named, t } from "../../i18n";
import { duration, number } from "../../i18n/format";
import { isTrouble } from "../../ui/Badge";
import { Page, Stat } from "../../ui/layout";
import { Notice } from "../../ui/Notice";
import { Loaded } from "../../ui/states";
import { Text } from "../../ui/Text";
import { Time } from "../../ui/Time";
import { Subscriptions } from "../partitions/Subscriptions";
import { Attention } from "./Attention";

const MOST_SUBSCRIPTIONS = 6;

function Figures({ overview }: { overview: Api["Overview"] }) {
  const { cases, oldest_open: oldest, subscriptions } = overview;
  const partitions = subscriptions.flatMap((each) => each.partitions);
  const held = partitions.filter(({ status }) => isTrouble(status)).length;
  const guarded = subscriptions.filter(({ breaker }) => breaker !== "unknown");
  const tripped = guarded.filter(({ breaker }) => breaker !== "closed").length;
  const age = oldest && duration(Math.max(0, Date.parse(overview.as_of) - Date.parse(oldest.first_failure)));
  const oldestStat = (
    <Stat
      label={t("overview.oldest")}
      value={age ?? "—"}
      note={oldest ? <Text>{oldest.topic ?? oldest.from}</Text> : t("overview.oldest.none")}
    />
  );
  return (
    <div className="stats">
      <Link href="/partitions">
        <Stat
          label={t("overview.held")}
          value={number(held)}
          tone={held ? "danger" : ""}
          note={t("overview.held.note", { count: partitions.length })}
        />
      </Link>
      <Link href={href("/cases", { state: UNRESOLVED })}>
        <Stat
          label={t("overview.open")}
          value={number(cases.open + cases.fixed)}
          note={t("overview.open.note", { count: overview.open_causes })}
        />
      </Link>
      {oldest ? <Link href={`/cases/${oldest.id}`}>{oldestStat}</Link> : oldestStat}
      <Stat
        label={t("overview.breakers")}
        value={guarded.length ? number(tripped) : "—"}
        tone={tripped ? "danger" : ""}
        note={guarded.length ? t("overview.breakers.note", { count: guarded.length }) : t("overview.breakers.none")}
      />
    </div>
  );
}

export function Overview() {
  const overview = useOverview();
  const [span, spanControl] = useSpan("1h");
  const watched = overview.data?.watched_at;
  const about = watched && (
    <span>
      {t("overview.watched")} <Time at={watched} />
    </span>
  );
  return (
    <Page title={t("nav.overview")} about={about} actions={spanControl}>
      <Loaded query={overview}>
        {(data) => (
          <>
            {data.failing.map(({ duty, message }) => (
              <Notice key={duty} tone="danger" title={named("alert", `${duty}-fails`)}>
                <p>{t("overview.failing")}</p>
                <Text>{message}</Text>
              </Notice>
            ))}
            <Figures overview={data} />
            <Attention overview={data} />
            <Subscriptions
              subscriptions={data.subscriptions.slice(0, MOST_SUBSCRIPTIONS)}
              total={data.subscriptions_total}
            />
            <Series span={span} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
