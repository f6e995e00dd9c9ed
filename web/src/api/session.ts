import { createContext, use } from "react";
import { type Api, hooks, LIVE } from "./client";

export const SessionContext = createContext<Api["Session"] | null>(null);

export function useSession() {
  const session = use(SessionContext);
  if (!session) throw new Error("nobody is signed in");
  return { ...session, isOperator: session.role !== "viewer", isAdmin: session.role === "admin" };
}

export const useOverview = () => hooks.useQuery("get", "/overview", {}, LIVE);
