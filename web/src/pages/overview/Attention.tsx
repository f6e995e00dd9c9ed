import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { type Api } from "../../api/client";
import { t } from "../../i18n";
import { Card } from "../../ui/layout";
import { Notice, TONE_ICONS } from "../../ui/Notice";
import { Text } from "../../ui/Text";
import { Time } from "../../ui/Time";
import { type Alert, type Concern, useAlertWording } from "./alerts";

const MOST_SHOWN = 5;
const URGENCY = ["danger", "warning", "info"] as const;

/** A stuck partition shows in the heat map some time before its alert fires, and belongs here as soon. */
function unannounced({ subscriptions, alerts }: Api["Overview"]): Alert[] {
  return subscriptions.flatMap(({ group, topic, partitions }) =>
    (["stuck", "stopped"] as const).flatMap((kind) => {
      const held = partitions.filter(({ status }) => status === kind);
      const announced = alerts.some(
        (alert) => alert.kind === "stuck" && alert.group === group && alert.topic === topic,
      );
      const names = {
        partitions: held.map(({ partition }) => partition),
        queues: held.flatMap(({ queue }) => queue || []),
      };
      return held.length && !announced ? [{ kind, group, topic, cause: "", ...names }] : [];
    }),
  );
}

function concerns(overview: Api["Overview"], word: (alert: Alert) => Concern): Concern[] {
  const alerts = [...unannounced(overview), ...overview.alerts].map(word);
  const plans = overview.plans.map(({ plan, state, cases, selection, planned_at }): Concern => ({
    tone: state === "stopped" ? "danger" : state === "running" || state === "queued" ? "info" : "warning",
    href: `/redrives/${plan}`,
    title: t("attention.plan", { plan, state: t(state === "planned" ? "plan.unapproved" : `plan.${state}`) }),
    details: [t("common.cases", { count: cases }), selection],
    since: planned_at,
  }));
  // Alerts are for what is new. What is old and still open needs a person too.
  const open = overview.cases.open + overview.cases.fixed;
  const backlog: Concern = { tone: "info", href: "/causes", title: t("attention.open", { count: open }), details: [] };
  const all = [...plans, ...alerts].sort((a, b) => URGENCY.indexOf(a.tone) - URGENCY.indexOf(b.tone));
  return all.length === 0 && open > 0 ? [backlog] : all;
}

function Row({ item: { tone, href, title, details, since } }: { item: Concern }) {
  const Icon = TONE_ICONS[tone];
  return (
    <Link href={href} className={`attention ${tone}`}>
      <Icon />
      <strong className="clip">
        <Text>{title}</Text>
      </strong>
      <small className="grow clip dots">{details.map((text, at) => text && <Text key={at}>{text}</Text>)}</small>
      <small>{since && <Time at={since} />}</small>
      <ChevronRight className="faint" />
    </Link>
  );
}

export function Attention({ overview }: { overview: Api["Overview"] }): ReactNode {
  const all = concerns(overview, useAlertWording(overview.alerts));
  if (all.length === 0) {
    if (overview.failing.length > 0) return null;
    return overview.watched_at ? (
      <Notice tone="good" title={t("attention.none")} />
    ) : (
      <Notice tone="info" title={t("attention.notYet")} />
    );
  }
  const more = all.length > MOST_SHOWN && (
    <Link href="/alerts">{t("attention.more", { count: all.length - MOST_SHOWN })}</Link>
  );
  return (
    <Card title={t("attention.title")} aside={more} flush>
      {all.slice(0, MOST_SHOWN).map((item) => (
        <Row key={item.title + item.href} item={item} />
      ))}
    </Card>
  );
}
