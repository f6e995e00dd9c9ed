import { ScrollText } from "lucide-react";
import { type Api, api } from "../api/client";
import { usePages } from "../api/pages";
import { SinceSelect } from "../cases/Filters";
import { named, t } from "../i18n";
import { number } from "../i18n/format";
import { useAddress } from "../shell/address";
import { Page } from "../ui/layout";
import { Search } from "../ui/Search";
import { Select } from "../ui/Select";
import { Empty, PagedTable } from "../ui/states";
import type { Column } from "../ui/Table";
import { Text } from "../ui/Text";
import { Time } from "../ui/Time";

const ACTIONS = [
  "isolate",
  "fix",
  "redrive",
  "approve",
  "pause",
  "cancel",
  "verify",
  "discard",
  "close",
  "purge",
  "export",
  "unmask",
  "sign-in",
  "denied",
];

export function Audit() {
  const address = useAddress();
  const filter = {
    person: address.get("person"),
    action: address.get("action"),
    since: address.get("since"),
    case: address.get("case"),
  };
  const entries = usePages(["audit", filter], (paging, signal) =>
    api.GET("/audit", { params: { query: { ...filter, ...paging } }, signal }),
  );
  const why = ({ reason, detail }: Api["AuditEntry"]) => (
    <>
      {reason && <Text>{reason}</Text>}
      <small className="clip" title={detail}>
        {detail && <Text>{detail}</Text>}
      </small>
    </>
  );
  const columns: Column<Api["AuditEntry"]>[] = [
    { title: t("field.time"), className: "muted wrap-narrow", cell: ({ at }) => <Time at={at} exact /> },
    {
      title: t("field.person"),
      className: "capped",
      cell: ({ person }) => (
        <span className="clip">
          <Text>{person}</Text>
        </span>
      ),
    },
    { title: t("field.action"), cell: ({ action }) => <strong className="wrap-narrow">{named("did", action)}</strong> },
    {
      title: t("nav.cases"),
      className: "number extra",
      cell: ({ cases }) => <Text>{cases ? number(cases) : null}</Text>,
    },
    { title: t("field.reason"), className: "main wrap", cell: why },
  ];
  return (
    <Page title={t("nav.audit")} about={t("audit.about")}>
      <div className="row">
        <Search label={t("audit.person")} value={filter.person ?? ""} onSearch={(person) => address.set({ person })} />
        <Select
          label={t("field.action")}
          value={filter.action}
          options={[
            ["", t("audit.anyAction")],
            ...ACTIONS.map((action): [string, string] => [action, named("did", action)]),
          ]}
          onChange={(action) => address.set({ action })}
        />
        <SinceSelect />
      </div>
      <PagedTable
        label={t("nav.audit")}
        query={entries}
        columns={columns}
        empty={<Empty icon={ScrollText} title={t("audit.none")} />}
      />
    </Page>
  );
}
