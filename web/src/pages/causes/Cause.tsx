import { keepPreviousData } from "@tanstack/react-query";
import { useState } from "react";
import { CaseActions, UNRESOLVED } from "../../actions/CaseActions";
import { matching } from "../../actions/target";
import { type Api, hooks, LIVE } from "../../api/client";
import { CaseList } from "../../cases/CaseList";
import { useFilter } from "../../cases/Filters";
import { ClassTag, headline } from "../../cases/labels";
import { spanSince, trendPoints, useSpan } from "../../charts/span";
import { TimeChart } from "../../charts/TimeChart";
import { t } from "../../i18n";
import { Card, Facts, Page } from "../../ui/layout";
import { Loaded } from "../../ui/states";
import { Text } from "../../ui/Text";
import { Time } from "../../ui/Time";

function About({ cause }: { cause: Api["Cause"] }) {
  return (
    <Card>
      <Facts
        rows={[
          [t("field.unresolved"), <strong>{t("causes.share", { open: cause.open, total: cause.cases })}</strong>],
          [t("field.firstSeen"), <Time at={cause.first_seen} exact />],
          [t("field.lastSeen"), <Time at={cause.last_seen} exact />],
          [t("field.producer"), <Text>{cause.producers.join(", ")}</Text>],
          [t("field.topic"), <Text>{cause.topics.join(", ")}</Text>],
          [t("field.group"), <Text>{cause.groups.join(", ")}</Text>],
        ]}
      />
      <small>{t("causes.grouping", { version: cause.fingerprint })}</small>
    </Card>
  );
}

export function Cause({ id }: { id: string }) {
  const [fitting, setFitting] = useState<ReturnType<typeof spanSince>>();
  const [span, spanControl] = useSpan(fitting ?? "24h");
  const scope = { cause: id };
  // The buttons act on the list below, so that they never reach a case which a filter has hidden.
  const filter = { ...useFilter(), ...scope };
  const found = hooks.useQuery(
    "get",
    "/causes",
    { params: { query: { filter: scope, span } } },
    { ...LIVE, placeholderData: keepPreviousData },
  );
  const cause = found.data?.items[0];
  if (cause && !fitting) setFitting(spanSince(cause.first_seen));
  const states = cause?.open ? UNRESOLVED.filter((state) => filter.state?.includes(state) ?? true) : [];
  return (
    <Page
      title={id}
      parent={{ href: "/causes", label: t("nav.causes") }}
      heading={cause && <Text>{headline(cause.pattern, cause)}</Text>}
      about={
        cause && (
          <>
            <ClassTag name={cause.class} /> {cause.type && <Text mono>{cause.type}</Text>}
          </>
        )
      }
      actions={<CaseActions states={states} target={(state) => matching({ ...filter, state })} />}
    >
      <Loaded query={found}>
        {() => (
          <>
            {cause && (
              <div className="with-side level">
                <Card title={t("chart.quarantined")} aside={spanControl}>
                  <div className="danger tall-chart">
                    <TimeChart label={t("chart.quarantined")} points={trendPoints(cause.trend)} bars />
                  </div>
                </Card>
                <About cause={cause} />
              </div>
            )}
            <CaseList scope={scope} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
