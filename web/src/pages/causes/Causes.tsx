import { Layers, SearchX } from "lucide-react";
import { Link } from "wouter";
import { type Api, api, href, search } from "../../api/client";
import { usePages } from "../../api/pages";
import { ClearFilters, Filters, useFilter } from "../../cases/Filters";
import { ClassTag, headline, shortType } from "../../cases/labels";
import { useSpan } from "../../charts/span";
import { Sparkline } from "../../charts/Sparkline";
import { t } from "../../i18n";
import { number } from "../../i18n/format";
import { Page } from "../../ui/layout";
import { Empty, PagedTable } from "../../ui/states";
import type { Column } from "../../ui/Table";
import { Text } from "../../ui/Text";
import { Time } from "../../ui/Time";

function columns(filter: Api["Filter"]): Column<Api["Cause"]>[] {
  const summary = (cause: Api["Cause"]) => (
    <>
      <Link href={href(`/causes/${cause.id}`, filter)} className={cause.open ? "title clip" : "title clip muted"}>
        <Text>{headline(cause.pattern, cause)}</Text>
      </Link>
      <small className="clip">
        <ClassTag name={cause.class} />{" "}
        <span className="dots">
          {cause.type && <Text>{shortType(cause.type)}</Text>}
          <Text>{cause.topics.join(", ")}</Text>
        </span>
      </small>
    </>
  );
  const producers = ({ producers: [first, ...others] }: Api["Cause"]) => (
    <span className="clip" title={[first, ...others].join("\n")}>
      <Text>{first}</Text> {others.length > 0 && <span className="tag">+{others.length}</span>}
    </span>
  );
  return [
    { title: t("field.cause"), className: "main", cell: summary },
    { title: t("field.producer"), className: "extra capped", cell: producers },
    {
      title: t("field.trend"),
      className: "extra",
      cell: ({ trend }) => <Sparkline label={t("field.trend")} values={trend.counts} />,
    },
    {
      title: t("field.unresolved"),
      className: "number",
      cell: ({ open }) => (open ? <strong>{number(open)}</strong> : <span className="faint">0</span>),
    },
    { title: t("field.total"), className: "number muted extra", cell: ({ cases }) => number(cases) },
    { title: t("field.firstSeen"), className: "number muted extra", cell: (cause) => <Time at={cause.first_seen} /> },
    { title: t("field.lastSeen"), className: "number muted", cell: (cause) => <Time at={cause.last_seen} /> },
  ];
}

export function Causes() {
  const filter = useFilter();
  const [span, spanControl] = useSpan("24h");
  const causes = usePages(["causes", filter, span], (paging, signal) =>
    api.GET("/causes", { params: { query: { filter, span, ...paging } }, signal }),
  );
  const empty = search(filter) ? (
    <Empty icon={SearchX} title={t("cases.noMatch")}>
      <ClearFilters />
    </Empty>
  ) : (
    <Empty icon={Layers} title={t("cases.none")}>
      {t("cases.none.about")}
    </Empty>
  );
  return (
    <Page title={t("nav.causes")} about={t("causes.about")} actions={spanControl}>
      <Filters />
      <PagedTable label={t("nav.causes")} query={causes} columns={columns(filter)} empty={empty} />
    </Page>
  );
}
