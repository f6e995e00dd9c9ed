import { useState } from "react";
import type { Api } from "../api/client";

/** The API takes no more ids in one call. Beyond that, a person selects all that a filter matches. */
const MOST_PICKED = 1000;

export function useSelection(rows: Api["Case"][]) {
  const [all, setAll] = useState(false);
  const [ids, setIds] = useState<ReadonlySet<string>>(new Set());
  const [anchor, setAnchor] = useState<string>();
  const has = (row: Api["Case"]) => all || ids.has(row.id);

  const selectAll = (on: boolean) => {
    setAll(on);
    setIds(new Set());
  };

  /** With `extend`, all rows from the last one that was toggled. */
  const toggle = (row: Api["Case"], extend: boolean) => {
    const at = rows.indexOf(row);
    const from = extend ? rows.findIndex(({ id }) => id === anchor) : -1;
    const range = from < 0 ? [row] : rows.slice(Math.min(from, at), Math.max(from, at) + 1);
    const next = new Set(all ? rows.map(({ id }) => id) : ids);
    for (const { id } of range) next[has(row) ? "delete" : "add"](id);
    setAll(false);
    setIds(new Set([...next].slice(0, MOST_PICKED)));
    setAnchor(row.id);
  };

  return { all, picked: ids.size ? rows.filter(has) : [], has, toggle, selectAll };
}

export type Selection = ReturnType<typeof useSelection>;
