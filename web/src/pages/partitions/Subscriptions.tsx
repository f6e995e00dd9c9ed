import { Radar } from "lucide-react";
import { Link } from "wouter";
import { type Api, href } from "../../api/client";
import { HeatLegend, HeatMap } from "../../charts/HeatMap";
import { t } from "../../i18n";
import { number } from "../../i18n/format";
import { Badge } from "../../ui/Badge";
import { Card } from "../../ui/layout";
import { Empty } from "../../ui/states";
import { Text } from "../../ui/Text";

function Subscription({ subscription }: { subscription: Api["Subscription"] }) {
  const { group, topic, status, breaker, lag, waiting, open } = subscription;
  const figure = (path: string, label: string, value: number | null) =>
    value !== null && (
      <Link href={href(path, { group, topic })} className="muted small">
        {label} <strong>{number(value)}</strong>
      </Link>
    );
  return (
    <div className="subscription">
      <div className="row">
        <Link href={href("/partitions", { group, topic })} className="title">
          <Text>{group}</Text>
        </Link>
        <span className="muted">
          <Text mono>{topic}</Text>
        </span>
        <Badge kind="status" value={status} />
        {breaker !== "unknown" && <Badge kind="breaker" value={breaker} />}
        <div className="row wide-gaps push">
          {figure("/partitions", t("field.lag"), lag)}
          {figure("/waiting", t("nav.waiting"), waiting)}
          {figure("/causes", t("field.unresolved"), open)}
        </div>
      </div>
      <HeatMap subscription={subscription} />
    </div>
  );
}

export function Subscriptions({ subscriptions, total }: { subscriptions: Api["Subscription"][]; total?: number }) {
  return (
    <Card title={t("heat.title")} aside={subscriptions.length > 0 && <HeatLegend />} flush>
      {subscriptions.map((each) => (
        <Subscription key={`${each.group} ${each.topic}`} subscription={each} />
      ))}
      {subscriptions.length === 0 && (
        <Empty icon={Radar} title={t("partitions.none")}>
          {t("partitions.none.about")}
        </Empty>
      )}
      {!!total && total > subscriptions.length && (
        <Link href="/partitions" className="button more">
          {t("partitions.more", { count: total - subscriptions.length })}
        </Link>
      )}
    </Card>
  );
}
