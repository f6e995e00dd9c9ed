import { keepPreviousData } from "@tanstack/react-query";
import { hooks, LIVE } from "../api/client";
import { t } from "../i18n";
import { number } from "../i18n/format";
import { Card } from "../ui/layout";
import { Loaded } from "../ui/states";
import { trendPoints } from "./span";
import { type Point, TimeChart } from "./TimeChart";

function Panel(props: {
  title: string;
  tone: string;
  points: Point[];
  figure?: number;
  bars?: boolean;
  absent?: string;
}) {
  const { title, tone, points, bars, absent } = props;
  const figure = props.figure ?? points.at(-1)?.value;
  return (
    <Card title={title} aside={<strong className="figure">{figure === undefined ? "—" : number(figure)}</strong>}>
      <div className={tone}>
        {absent ? (
          <p className="chart placeholder">{absent}</p>
        ) : (
          <TimeChart label={title} points={points} bars={bars} />
        )}
      </div>
    </Card>
  );
}

/** Lag, retry and quarantine over time. */
export function Series(query: { span: string; group?: string; topic?: string }) {
  const series = hooks.useQuery(
    "get",
    "/series",
    { params: { query } },
    { ...LIVE, placeholderData: keepPreviousData },
  );
  return (
    <Loaded query={series}>
      {({ points, failures }) => {
        const line = (name: "lag" | "waiting") =>
          points.flatMap(({ at, [name]: value }) => (value === null ? [] : [{ time: Date.parse(at), value }]));
        const total = failures.counts.reduce((sum, count) => sum + count, 0);
        return (
          <div className="thirds">
            <Panel title={t("chart.lag")} tone="info" points={line("lag")} />
            <Panel
              title={t("chart.waiting")}
              tone="warning"
              points={line("waiting")}
              absent={points.length > 1 && line("waiting").length === 0 ? t("chart.noRetries") : undefined}
            />
            <Panel title={t("chart.quarantined")} tone="danger" points={trendPoints(failures)} figure={total} bars />
          </div>
        );
      }}
    </Loaded>
  );
}
