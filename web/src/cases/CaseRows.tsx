import { useWindowVirtualizer } from "@tanstack/react-virtual";
import { type KeyboardEvent, useEffect, useState } from "react";
import { Link } from "wouter";
import type { Api } from "../api/client";
import { t } from "../i18n";
import { Badge } from "../ui/Badge";
import { Text } from "../ui/Text";
import { Time } from "../ui/Time";
import { headline, Place, shortType } from "./labels";
import type { Selection } from "./selection";

const ROW_PX = 58;
const ROWS_AHEAD = 50;

interface Props {
  rows: Api["Case"][];
  /** Left out for a viewer, who sees no keys either. */
  selection?: Selection;
  onNearEnd?: () => unknown;
}

function Row({ rows, row, selection }: Props & { row: Api["Case"] }) {
  return (
    <>
      {selection && (
        <label role="cell" className="pick">
          <input
            type="checkbox"
            aria-label={t("cases.select", { id: row.id })}
            checked={selection.has(row)}
            onChange={(event) => selection.toggle(rows, row, (event.nativeEvent as MouseEvent).shiftKey)}
          />
        </label>
      )}
      <div role="cell" className="main">
        <Link href={`/cases/${row.id}`} className="title clip">
          <Text>{headline(row.reason, row)}</Text>
        </Link>
        <small className="clip dots">
          <code>{row.id.slice(0, 8)}</code>
          {row.type && <Text>{shortType(row.type)}</Text>}
          {row.producer && <Text>{`${row.producer} ${row.version}`}</Text>}
        </small>
      </div>
      {selection && (
        <div role="cell" className="key clip extra">
          <Text mono>{row.business_key ?? row.key}</Text>
        </div>
      )}
      <div role="cell" className="origin extra">
        <span className="clip">
          <Place {...row} />
        </span>
        <small className="clip">
          <Text>{row.group}</Text>
        </small>
      </div>
      <div role="cell" className="state">
        <Badge kind="state" value={row.state} />
      </div>
      <div role="cell" className="when muted">
        <Time at={row.last_failure} />
      </div>
    </>
  );
}

/** Up and down, or k and j, go to the same control of the next row. */
function move(event: KeyboardEvent) {
  const way = ({ ArrowDown: "next", j: "next", ArrowUp: "previous", k: "previous" } as const)[event.key];
  if (!way) return;
  event.preventDefault();
  const control = event.target as HTMLElement;
  control.closest("[role=row]")?.[`${way}ElementSibling`]?.querySelector<HTMLElement>(control.tagName)?.focus();
}

/** Only the rows near the window are in the page. */
export function CaseRows({ rows, selection, onNearEnd }: Props) {
  const [body, setBody] = useState<HTMLElement | null>(null);
  const scrollMargin = body ? body.getBoundingClientRect().top + scrollY : 0;
  const list = useWindowVirtualizer({
    count: rows.length,
    estimateSize: () => ROW_PX,
    overscan: 10,
    scrollMargin: Math.round(scrollMargin),
  });
  const visible = list.getVirtualItems();
  const nearEnd = (visible.at(-1)?.index ?? 0) >= rows.length - ROWS_AHEAD;
  useEffect(() => {
    if (nearEnd) onNearEnd?.();
  }, [nearEnd, onNearEnd]);

  return (
    <div ref={setBody} role="rowgroup" className="case-rows" style={{ height: list.getTotalSize() }} onKeyDown={move}>
      {visible.map(({ index }) => {
        const row = rows[index] as Api["Case"];
        return (
          <div
            key={row.id}
            role="row"
            aria-rowindex={index + 2}
            className="case-row"
            style={{ top: index * ROW_PX, height: ROW_PX }}
          >
            <Row rows={rows} row={row} selection={selection} />
          </div>
        );
      })}
    </div>
  );
}
