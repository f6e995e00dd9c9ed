import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Refusal } from "../api/client";
import type { Listing } from "../api/pages";
import { named, t } from "../i18n";
import { Command } from "./Copy";
import { Card } from "./layout";
import { Notice } from "./Notice";
import { type Column, Table } from "./Table";
import { Text } from "./Text";

export function Empty({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <Icon />
      <strong>{title}</strong>
      {children && <div>{children}</div>}
    </div>
  );
}

export function Loading() {
  return (
    <div className="loading" role="status" aria-label={t("common.loading")}>
      <i />
      <i />
      <i />
    </div>
  );
}

export function Failure({ error, retry, stale }: { error: unknown; retry?: () => unknown; stale?: boolean }) {
  const title = named("error", error instanceof Refusal ? error.code : "", {}, t("error.failed"));
  return (
    <Notice
      tone="danger"
      title={title}
      action={
        retry && (
          <button type="button" onClick={retry}>
            {t("common.retry")}
          </button>
        )
      }
    >
      {stale && <p>{t("error.stale")}</p>}
      {error instanceof Error && error.message && (
        <p className="lines">
          <Text>{error.message}</Text>
        </p>
      )}
    </Notice>
  );
}

interface Query<T> {
  data: T | undefined;
  error: unknown;
  refetch: () => unknown;
}

/** What was read before stays when a refresh fails, under a notice that says so. */
export function Loaded<T>({ query, children }: { query: Query<T>; children: (data: T) => ReactNode }) {
  const { data, error, refetch } = query;
  return (
    <>
      {!!error && <Failure error={error} retry={() => refetch()} stale={data !== undefined} />}
      {data !== undefined ? children(data) : !error && <Loading />}
    </>
  );
}

interface Paged<T> extends Query<Listing<T>> {
  hasNextPage: boolean;
  isFetchingNextPage: boolean;
  fetchNextPage: () => unknown;
}

export function PagedTable<T>(props: { label: string; query: Paged<T>; columns: Column<T>[]; empty: ReactNode }) {
  const { label, query, columns, empty } = props;
  return (
    <Loaded query={query}>
      {({ items, command }) => (
        <>
          <Card flush>
            {items.length ? <Table label={label} columns={columns} rows={items} /> : empty}
            {query.hasNextPage && (
              <button className="more" disabled={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
                {t("common.more")}
              </button>
            )}
          </Card>
          {command && <Command line={command} />}
        </>
      )}
    </Loaded>
  );
}
