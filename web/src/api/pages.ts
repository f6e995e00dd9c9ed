import { useInfiniteQuery } from "@tanstack/react-query";
import { isFinal, REFRESH_MS, reply } from "./client";

const PAGE_SIZE = 100;

export interface Listing<T> {
  items: T[];
  next: string | null;
  command?: string;
}

/** A list that grows a page at a time. It keeps itself fresh until somebody asks for a second page. */
export function usePages<Page extends Listing<unknown>>(
  key: unknown[],
  get: (paging: { limit: number; after?: string }, signal: AbortSignal) => Promise<{ data?: Page }>,
  every: number | false = REFRESH_MS,
) {
  return useInfiniteQuery({
    queryKey: ["get", "pages", ...key],
    queryFn: ({ pageParam, signal }) => reply(get({ limit: PAGE_SIZE, after: pageParam }, signal)),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next,
    select: ({ pages }) => ({ ...(pages[0] as Page), items: pages.flatMap((page) => page.items) }),
    refetchInterval: ({ state }) => state.data?.pages.length === 1 && !isFinal(state.error) && every,
    refetchOnWindowFocus: false,
  });
}
