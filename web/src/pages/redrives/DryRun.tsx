import { useQuery } from "@tanstack/react-query";
import { Differences } from "../../actions/Differences";
import { dryRunQuery } from "../../actions/PlanDialog";
import type { Api } from "../../api/client";
import { named, t } from "../../i18n";
import { number } from "../../i18n/format";
import { Command } from "../../ui/Copy";
import { Card, Stat } from "../../ui/layout";
import { Notes } from "../../ui/Notice";
import { Loaded } from "../../ui/states";
import { type Column, Table } from "../../ui/Table";
import { Text } from "../../ui/Text";

export function Destinations({ run }: { run: Api["DryRun"] }) {
  const columns: Column<Api["DryRun"]["destinations"][number]>[] = [
    { title: t("field.topic"), className: "wrap", cell: ({ topic }) => <Text mono>{topic}</Text> },
    { title: t("dry.failedIn"), className: "wrap extra", cell: ({ group }) => <Text>{group}</Text> },
    {
      title: t("dry.readers"),
      className: "wrap",
      cell: ({ readers, other_groups: others }) => (
        <>
          {named("readers", readers)}
          {others.length > 0 && (
            <strong className="warning toned">
              {" "}
              <Text>{t("dry.others", { groups: others.join(", ") })}</Text>
            </strong>
          )}
        </>
      ),
    },
    { title: t("nav.cases"), className: "number", cell: ({ cases }) => number(cases) },
  ];
  return <Table label={t("dry.destinations")} columns={columns} rows={run.destinations} />;
}

function Keys({ run }: { run: Api["DryRun"] }) {
  const most = Math.max(...run.top_keys.map(({ cases }) => cases));
  const unlisted = run.cases - run.top_keys.reduce((sum, { cases }) => sum + cases, 0);
  return (
    <Card title={t("dry.keys")}>
      <ul className="shares">
        {run.top_keys.map(({ key, cases }, at) => (
          <li key={at}>
            <i style={{ width: `${(100 * cases) / most}%` }} />
            <span className="clip grow">{key === null ? t("dry.noKey") : <Text mono>{key}</Text>}</span>
            <span>{number(cases)}</span>
          </li>
        ))}
      </ul>
      {unlisted > 0 && <small>{t("dry.otherKeys", { count: unlisted })}</small>}
    </Card>
  );
}

export function DryRun({ plan }: { plan: Api["Plan"] }) {
  const dryRun = useQuery(dryRunQuery(plan.plan, plan.state));
  return (
    <Loaded query={dryRun}>
      {({ result: run, notes, command }) => (
        <>
          <Notes tone="warning" notes={run.warnings} />
          <Notes notes={notes} />
          <div className="stats">
            <Stat label={t("dry.cases")} value={number(run.cases)} />
            <Stat label={t("dry.fixed")} value={number(run.fixed)} />
            <Stat label={t("dry.unchanged")} value={number(run.cases - run.fixed)} />
            <Stat label={t("dry.distinct")} value={number(run.keys)} />
          </div>
          <div className="with-side">
            <div className="stack">
              <Card title={t("dry.destinations")} flush>
                <Destinations run={run} />
              </Card>
              <Card title={t("dry.diffs")}>
                {run.diffs.length > 0 ? <Differences diffs={run.diffs} /> : <p className="muted">{t("dry.noDiffs")}</p>}
              </Card>
            </div>
            <Keys run={run} />
          </div>
          <Command line={command} />
        </>
      )}
    </Loaded>
  );
}
