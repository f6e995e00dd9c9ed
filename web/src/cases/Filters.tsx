import { X } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import type { Api } from "../api/client";
import { useSession } from "../api/session";
import { t } from "../i18n";
import { useAddress } from "../shell/address";
import { Search } from "../ui/Search";
import { Select } from "../ui/Select";
import { Text } from "../ui/Text";

const OF_CONTENTS = ["error", "text", "key", "business", "header"] as const;
const OF_LABELS = [
  "topic",
  "group",
  "producer",
  "producer_version",
  "from",
  "case",
  "cause",
  "in_plan",
  "since",
  "until",
] as const;
const FIELDS = [...OF_CONTENTS, ...OF_LABELS];
const REPEATED: string[] = ["header", "from", "case", "state"];
const RECENT = ["1h", "24h", "7d", "30d"] as const;

/** The address names its parameters as the API and the command line do. */
export function useFilter(): Api["Filter"] {
  const address = useAddress();
  return useMemo(() => {
    const given = [...FIELDS, "state"].filter(address.get);
    return Object.fromEntries(
      given.map((name) => [name, REPEATED.includes(name) ? address.getAll(name) : address.get(name)]),
    );
  }, [address]);
}

export function ClearFilters() {
  const address = useAddress();
  const clear = () => address.set(Object.fromEntries([...FIELDS, "state"].map((name) => [name, null])));
  return (
    <button className="link" onClick={clear}>
      {t("filter.clear")}
    </button>
  );
}

function Chips() {
  const address = useAddress();
  const chips = FIELDS.filter((name) => name !== "since").flatMap((name) =>
    address.getAll(name).map((value) => ({ name, value })),
  );
  if (chips.length === 0) return null;
  return (
    <div className="row">
      {chips.map(({ name, value }) => (
        <button
          key={`${name}=${value}`}
          className="chip"
          title={t("filter.remove")}
          onClick={() => address.set({ [name]: address.getAll(name).filter((each) => each !== value) })}
        >
          <span className="muted">{t(`filter.${name}`)}</span>
          <span className="clip">
            <Text mono>{value}</Text>
          </span>
          <X />
        </button>
      ))}
      <ClearFilters />
    </div>
  );
}

export function SinceSelect() {
  const address = useAddress();
  return (
    <Select
      label={t("filter.since")}
      value={address.get("since")}
      options={[["", t("since.ever")], ...RECENT.map((span): [string, string] => [span, t(`since.${span}`)])]}
      onChange={(since) => address.set({ since })}
    />
  );
}

export function Filters({ children }: { children?: ReactNode }) {
  const address = useAddress();
  const fields = useSession().maySearch ? FIELDS : OF_LABELS;
  const [chosen, choose] = useState<string>();
  const field = fields.find((each) => each === chosen) ?? fields[0];
  const add = (text: string) =>
    address.set({ [field]: REPEATED.includes(field) ? [...new Set([...address.getAll(field), text])] : text });
  return (
    <div className="stack-s">
      <div className="row">
        <Search label={t(`filter.${field}.hint`)} onSearch={add}>
          <Select
            label={t("filter.by")}
            value={field}
            options={fields.map((name) => [name, t(`filter.${name}`)])}
            onChange={choose}
          />
        </Search>
        <SinceSelect />
        {children}
      </div>
      <Chips />
    </div>
  );
}
