import { QueryClient } from "@tanstack/react-query";
import createClient from "openapi-fetch";
import createHooks from "openapi-react-query";
import type { components, paths } from "./schema";

/** The types of docs/openapi.yaml. `npm run types` writes them. */
export type Api = components["schemas"];

export class Refusal extends Error {
  readonly code: string;
  constructor({ code, message }: { code: string; message: string }) {
    super(message);
    this.code = code;
  }
}

export type Parameters = Record<string, string | number | boolean | readonly string[] | null | undefined>;

/** Leaves out what is empty, which the API would refuse. */
export function search(parameters: Parameters): string {
  const pairs = Object.entries(parameters).flatMap(([name, values]) =>
    [values].flat().flatMap((value) => (value || value === 0 ? [[name, String(value)]] : [])),
  );
  return new URLSearchParams(pairs).toString();
}

export const href = (path: string, parameters: Parameters) => `${path}?${search(parameters)}`.replace(/\?$/, "");

export const queries = new QueryClient({
  defaultOptions: {
    // The server is often on this machine or its network, whatever the browser thinks of the internet.
    queries: { retry: false, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
});

export const SESSION = ["session"];
export const API_ROOT = "/api/v1";

export const api = createClient<paths>({
  baseUrl: API_ROOT,
  querySerializer: ({ filter, ...rest }) => search({ ...(filter as Parameters), ...(rest as Parameters) }),
});

api.use({
  async onResponse({ response }) {
    if (response.ok) return;
    // A proxy in front of the server has error pages of its own.
    const body = (await response.json().catch(() => ({}))) as Partial<Api["Error"]>;
    if (body.error?.code === "unauthenticated") queries.setQueryData(SESSION, null);
    throw new Refusal(body.error ?? { code: "unreachable", message: `HTTP ${response.status}` });
  },
  onError: ({ error }) =>
    error instanceof TypeError ? new Refusal({ code: "unreachable", message: error.message }) : undefined,
});

export const hooks = createHooks(api);

/** The body of a call, which has thrown if it failed. */
export async function reply<T>(call: Promise<{ data?: T }>): Promise<T> {
  return (await call).data as T;
}

/** After a change. Previews are left alone, since they would now be of a second change. */
export const refresh = () => queries.invalidateQueries({ queryKey: ["get"] });

export const REFRESH_MS = 3000;

/** Asking again would not help, and each refusal of a role is audited. */
export const isFinal = (error: unknown) =>
  error instanceof Refusal && ["forbidden", "bad_request"].includes(error.code);

/** For what a person watches. */
export const LIVE = {
  refetchInterval: (query: { state: { error: unknown } }) => !isFinal(query.state.error) && REFRESH_MS,
};
