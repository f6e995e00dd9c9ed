import { createContext, use } from "react";
import { type Api, hooks, LIVE } from "./client";

export const SessionContext = createContext<Api["Session"] | null>(null);

export function useSession() {
  const session = use(SessionContext);
  if (!session) throw new Error("nobody is signed in");
  const [isOperator, isAdmin] = [session.role !== "viewer", session.role === "admin"];
  // A search by contents would tell what is hidden, a guess at a time.
  return { ...session, isOperator, isAdmin, maySearch: session.server.masks ? isAdmin : isOperator };
}

export const useOverview = () => hooks.useQuery("get", "/overview", {}, LIVE);
