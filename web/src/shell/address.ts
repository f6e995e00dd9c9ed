import { useMemo } from "react";
import { navigate, useSearch } from "wouter/use-browser-location";
import { href, type Parameters } from "../api/client";

/** The page's query string, which holds its filters so that they can be reloaded, shared and gone back to. */
export function useAddress() {
  const raw = useSearch();
  return useMemo(() => {
    const query = new URLSearchParams(raw);
    const all: Parameters = Object.fromEntries([...query.keys()].map((name) => [name, query.getAll(name)]));
    return {
      get: (name: string) => query.get(name) ?? undefined,
      getAll: (name: string) => query.getAll(name),
      set: (changes: Parameters) => navigate(href(location.pathname, { ...all, ...changes })),
    };
  }, [raw]);
}
