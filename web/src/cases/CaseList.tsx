import { Download, Inbox, SearchX } from "lucide-react";
import { CaseActions } from "../actions/CaseActions";
import { matching } from "../actions/target";
import { type Api, api, API_ROOT, hooks, href, LIVE, REFRESH_MS, search } from "../api/client";
import { usePages } from "../api/pages";
import { useSession } from "../api/session";
import { t } from "../i18n";
import { compact } from "../i18n/format";
import { useAddress } from "../shell/address";
import { Command } from "../ui/Copy";
import { Card } from "../ui/layout";
import { Empty, Loaded, Loading } from "../ui/states";
import { CaseRows } from "./CaseRows";
import { ClearFilters, Filters, useFilter } from "./Filters";
import { type Selection, useSelection } from "./selection";

const STATES = ["open", "fixed", "sent", "handled", "closed", "discarded"] as const;

const countOf = (counts: Api["Counts"], states: readonly Api["State"][]) =>
  states.reduce((sum, state) => sum + counts[state], 0);

function StateTabs({ counts }: { counts?: Api["Counts"] }) {
  const address = useAddress();
  const chosen = address.getAll("state");
  return (
    <div className="tabs" role="group" aria-label={t("field.state")}>
      {[undefined, ...STATES, ...(counts?.purged ? (["purged"] as const) : [])].map((state) => (
        <button
          key={state ?? ""}
          aria-pressed={state ? chosen.includes(state) : !chosen.length}
          onClick={() => address.set({ state })}
        >
          {t(state ? `state.${state}` : "cases.all")}
          {counts && <span className="count">{compact(countOf(counts, state ? [state] : STATES))}</span>}
        </button>
      ))}
    </div>
  );
}

interface Scope {
  filter: Api["Filter"];
  counts?: Api["Counts"];
}

function BulkBar({ selection, filter, counts }: Scope & { selection: Selection }) {
  const { all, picked } = selection;
  const matched = filter.state ?? STATES;
  const states = all ? matched.filter((state) => counts?.[state] !== 0) : picked.map(({ state }) => state);
  const target = (taken: Api["State"][]) =>
    all
      ? matching({ ...filter, state: taken })
      : { case: picked.filter(({ state }) => taken.includes(state)).map(({ id }) => id) };
  return (
    <div className="bulk" role="group" aria-label={t("cases.bulk")}>
      <strong aria-live="polite">
        {all
          ? t("cases.selectedAll", { count: counts ? countOf(counts, matched) : "…" })
          : t("cases.selected", { count: picked.length })}
      </strong>
      <button className="link" onClick={() => selection.selectAll(false)}>
        {t("cases.deselect")}
      </button>
      <div className="row push">
        <CaseActions states={states} target={target} onDone={() => selection.selectAll(false)} />
      </div>
    </div>
  );
}

function Heading({ selection }: { selection?: Selection }) {
  const title = (className: string, text: string) => (
    <div role="columnheader" className={className}>
      {text}
    </div>
  );
  return (
    <div role="row" className="case-row heading">
      {selection && (
        <label role="columnheader" className="pick">
          <input
            type="checkbox"
            aria-label={t("cases.selectAll")}
            checked={selection.all}
            onChange={(event) => selection.selectAll(event.target.checked)}
          />
        </label>
      )}
      {title("main", t("field.error"))}
      {selection && title("key extra", t("field.key"))}
      {title("origin extra", t("field.origin"))}
      {title("state", t("field.state"))}
      {title("when", t("field.lastFailure"))}
    </div>
  );
}

function NoCases({ filtered }: { filtered: boolean }) {
  return (
    <Card>
      <Empty icon={filtered ? SearchX : Inbox} title={t(filtered ? "cases.noMatch" : "cases.none")}>
        {filtered ? <ClearFilters /> : t("cases.none.about")}
      </Empty>
    </Card>
  );
}

function Results({ filter, counts, filtered }: Scope & { filtered: boolean }) {
  const choosing = useSelection();
  const selection = useSession().isOperator ? choosing : undefined;
  // Rows stay put while somebody chooses among them. A search that may read every case is not repeated either.
  const still = choosing.active || !!(filter.text ?? filter.error ?? filter.header);
  const cases = usePages(
    ["cases", filter],
    (paging, signal) => api.GET("/cases", { params: { query: { filter, newest: true, ...paging } }, signal }),
    !still && REFRESH_MS,
  );
  const wantsMore = cases.hasNextPage && !cases.isFetching && !cases.error;
  return (
    <>
      <Loaded query={cases}>
        {({ items, command }) => (
          <>
            {items.length === 0 ? (
              <NoCases filtered={filtered} />
            ) : (
              <Card flush>
                <div role="table" aria-label={t("nav.cases")} aria-rowcount={-1}>
                  <Heading selection={selection} />
                  <CaseRows
                    rows={items}
                    selection={selection}
                    onNearEnd={wantsMore ? cases.fetchNextPage : undefined}
                  />
                </div>
              </Card>
            )}
            {cases.isFetchingNextPage && <Loading />}
            {!cases.hasNextPage && <Command line={command} />}
          </>
        )}
      </Loaded>
      {choosing.active && <BulkBar selection={choosing} filter={filter} counts={counts} />}
    </>
  );
}

/** The cases that the address selects, within `scope`. */
export function CaseList({ scope }: { scope?: Api["Filter"] }) {
  const own = useFilter();
  const filter = { ...own, ...scope };
  const counts = hooks.useQuery(
    "get",
    "/counts",
    { params: { query: { filter: { ...filter, state: undefined } } } },
    LIVE,
  ).data?.states;
  return (
    <>
      <Filters>
        {useSession().isOperator && (
          <a className="button" href={href(`${API_ROOT}/export`, { ...filter, csv: true })} download="cases.csv">
            <Download /> {t("cases.export")}
          </a>
        )}
      </Filters>
      <StateTabs counts={counts} />
      <Results key={search(filter)} filter={filter} counts={counts} filtered={!!search(own)} />
    </>
  );
}
