import { type Api, hooks, href, LIVE } from "../../api/client";
import { headline } from "../../cases/labels";
import { partitionHref } from "../../charts/HeatMap";
import { named, t } from "../../i18n";

export type Alert = Pick<Api["Alert"], "kind" | "group" | "topic" | "cause" | "partitions" | "queues"> &
  Partial<Api["Alert"]>;

/** Something that needs a person, and the page on which they can act. */
export interface Concern {
  tone: "danger" | "warning" | "info";
  href: string;
  title: string;
  details: string[];
  since?: string;
}

const MOST_NAMED = 6;
const MILD = ["lag", "new-cause", "many-causes", "surge", "uncollected", "open-transaction", "stopped"];

function pageFor(alert: Alert): string | undefined {
  const { kind, group, topic, cause, partitions } = alert;
  if (cause) return `/causes/${cause}`;
  if (kind === "surge" || kind === "many-causes") return href("/causes", { group, topic });
  if (kind === "unowned") return href("/waiting", { group, topic });
  if (partitions.length === 1) return partitionHref(alert, partitions[0] ?? 0);
  return partitions.length > 1 ? href("/partitions", { group, topic }) : undefined;
}

function title({ kind, partitions, queues, summary }: Alert): string {
  const names = queues?.length ? queues : partitions;
  const listed = names.slice(0, MOST_NAMED).join(", ") + (names.length > MOST_NAMED ? ", …" : "");
  return named("alert", kind, { count: names.length, partitions: listed }, summary);
}

/** An alert holds no error text, since it also goes to webhooks. Here it gets its cause's. */
export function useAlertWording(alerts: Alert[]): (alert: Alert) => Concern {
  const enabled = alerts.some(({ cause }) => cause);
  const causes = hooks.useQuery("get", "/causes", { params: { query: { limit: 100 } } }, { ...LIVE, enabled });
  return (alert) => {
    const cause = causes.data?.items.find(({ id }) => id === alert.cause);
    const page = pageFor(alert);
    return {
      tone: MILD.includes(alert.kind) ? "warning" : "danger",
      href: page ?? "/alerts",
      title: cause ? t("attention.cause", { cause: headline(cause.pattern, cause) }) : title(alert),
      details: page
        ? [alert.group, alert.topic, cause ? t("attention.open", { count: cause.open }) : ""]
        : [alert.summary ?? "", alert.action ?? ""],
      since: alert.started_at,
    };
  };
}
