import { useState } from "react";
import type { Api } from "../api/client";

type Case = Api["Case"];

/** The API takes no more ids in one call. Beyond that, a person selects all that a filter matches. */
const MOST_PICKED = 1000;

export function useSelection() {
  const [all, setAll] = useState(false);
  const [picked, setPicked] = useState<Case[]>([]);
  const [anchor, setAnchor] = useState<string>();
  const ids = new Set(picked.map(({ id }) => id));
  const has = (row: Case) => all || ids.has(row.id);

  const selectAll = (on: boolean) => {
    setAll(on);
    setPicked([]);
  };

  /** With `extend`, all rows from the last one that was toggled. */
  const toggle = (rows: Case[], row: Case, extend: boolean) => {
    const at = rows.indexOf(row);
    const from = extend ? rows.findIndex(({ id }) => id === anchor) : -1;
    const range = from < 0 ? [row] : rows.slice(Math.min(from, at), Math.max(from, at) + 1);
    const toggled = new Set(range.map(({ id }) => id));
    const others = (all ? rows : picked).filter(({ id }) => !toggled.has(id));
    setAll(false);
    setPicked([...others, ...(has(row) ? [] : range)].slice(0, MOST_PICKED));
    setAnchor(row.id);
  };

  return { all, picked, active: all || picked.length > 0, has, toggle, selectAll };
}

export type Selection = ReturnType<typeof useSelection>;
