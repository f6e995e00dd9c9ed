import { Send } from "lucide-react";
import { Link } from "wouter";
import { type Api, api } from "../../api/client";
import { usePages } from "../../api/pages";
import { t } from "../../i18n";
import { number } from "../../i18n/format";
import { Badge } from "../../ui/Badge";
import { Page } from "../../ui/layout";
import { Empty, PagedTable } from "../../ui/states";
import type { Column } from "../../ui/Table";
import { Text } from "../../ui/Text";
import { Time } from "../../ui/Time";
import { ProgressBar } from "./Progress";

export function Redrives() {
  const plans = usePages(["plans"], (query, signal) => api.GET("/plans", { params: { query }, signal }));
  const summary = ({ plan, selection }: Api["Plan"]) => (
    <>
      <Link href={`/redrives/${plan}`} className="title mono">
        {plan}
      </Link>
      <small className="clip">
        <Text>{selection}</Text>
      </small>
    </>
  );
  const columns: Column<Api["Plan"]>[] = [
    { title: t("field.plan"), className: "main", cell: summary },
    { title: t("field.state"), cell: ({ state }) => <Badge kind="plan" value={state} /> },
    { title: t("field.progress"), className: "extra", cell: (plan) => <ProgressBar plan={plan} /> },
    { title: t("nav.cases"), className: "number", cell: ({ cases }) => number(cases) },
    { title: t("outcome.handled"), className: "number extra", cell: ({ handled }) => number(handled) },
    { title: t("outcome.failed"), className: "number extra", cell: ({ failed }) => number(failed) },
    {
      title: t("field.person"),
      className: "extra capped",
      cell: (plan) => (
        <span className="clip">
          <Text>{plan.executed_by || plan.planned_by}</Text>
        </span>
      ),
    },
    { title: t("field.planned"), className: "number muted", cell: (plan) => <Time at={plan.planned_at} /> },
  ];
  const empty = (
    <Empty icon={Send} title={t("redrives.none")}>
      {t("redrives.none.about")}
    </Empty>
  );
  return (
    <Page title={t("nav.redrives")} about={t("redrives.about")}>
      <PagedTable label={t("nav.redrives")} query={plans} columns={columns} empty={empty} />
    </Page>
  );
}
