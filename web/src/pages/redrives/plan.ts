import type { Api } from "../../api/client";
import { useSession } from "../../api/session";

export type Plan = Api["Plan"];

export const isMoving = ({ state }: Plan) => state === "running" || state === "queued";
export const isOver = ({ state }: Plan) => state === "done" || state === "cancelled";
export const isVerified = (plan: Plan) => plan.state === "done" && plan.handled === plan.cases;

export function useLacksApproval(plan: Plan) {
  return useSession().server.approval_required && !plan.approved_by && !isOver(plan);
}
