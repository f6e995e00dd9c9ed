import { BellOff } from "lucide-react";
import { Link } from "wouter";
import { type Api, api } from "../api/client";
import { usePages } from "../api/pages";
import { t } from "../i18n";
import { Badge } from "../ui/Badge";
import { Page } from "../ui/layout";
import { Empty, PagedTable } from "../ui/states";
import type { Column } from "../ui/Table";
import { Text } from "../ui/Text";
import { Time } from "../ui/Time";
import { type Concern, useAlertWording } from "./overview/alerts";

function Summary({ href, title, details }: Concern) {
  return (
    <>
      <Link href={href} className="title clip">
        <Text>{title}</Text>
      </Link>
      <small className="wrap dots">{details.map((text, at) => text && <Text key={at}>{text}</Text>)}</small>
    </>
  );
}

export function Alerts() {
  const alerts = usePages(["alerts"], (query, signal) => api.GET("/alerts", { params: { query }, signal }));
  const word = useAlertWording(alerts.data?.items ?? []);
  const columns: Column<Api["Alert"]>[] = [
    { title: t("field.state"), cell: ({ status }) => <Badge kind="firing" value={status} /> },
    { title: t("field.alert"), className: "main", cell: (alert) => <Summary {...word(alert)} /> },
    {
      title: t("field.started"),
      className: "number muted extra",
      cell: (alert) => <Time at={alert.started_at} exact />,
    },
    { title: t("field.ended"), className: "number muted extra", cell: (alert) => <Time at={alert.ended_at} exact /> },
  ];
  return (
    <Page title={t("nav.alerts")} about={t("alerts.about")}>
      <PagedTable
        label={t("nav.alerts")}
        query={alerts}
        columns={columns}
        empty={<Empty icon={BellOff} title={t("alerts.none")} />}
      />
    </Page>
  );
}
