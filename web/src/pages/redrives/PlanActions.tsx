import { Ban, ListChecks, type LucideIcon, Pause, Play, UserCheck } from "lucide-react";
import { useState } from "react";
import { CaseActions } from "../../actions/CaseActions";
import { matching } from "../../actions/target";
import { useSession } from "../../api/session";
import { t } from "../../i18n";
import { isMoving, isOver, type Plan, useLacksApproval } from "./plan";
import { ExecuteDialog, StepDialog } from "./PlanDialogs";
import { VerifyDialog } from "./VerifyDialog";

type Action = "approve" | "execute" | "resume" | "pause" | "cancel" | "verify";

const ICONS: Record<Action, LucideIcon> = {
  approve: UserCheck,
  execute: Play,
  resume: Play,
  pause: Pause,
  cancel: Ban,
  verify: ListChecks,
};

export function PlanActions({ plan }: { plan: Plan }) {
  const { name, server } = useSession();
  const unapproved = useLacksApproval(plan);
  const [open, setOpen] = useState<Action>();
  const startable =
    !isOver(plan) && !isMoving(plan) && !unapproved && !(server.approval_required && plan.approved_by === name);
  const offered: [Action, boolean][] = [
    ["cancel", !isOver(plan)],
    ["verify", plan.sent > 0 && !isMoving(plan)],
    ["pause", isMoving(plan)],
    ["approve", unapproved && plan.planned_by !== name],
    [plan.state === "planned" ? "execute" : "resume", startable && plan.pending > 0],
  ];
  const props = { plan, onClose: () => setOpen(undefined) };
  const closable = plan.handled > 0 && !isMoving(plan);
  return (
    <>
      <CaseActions
        only={["close"]}
        states={closable ? ["handled"] : []}
        target={(state) => matching({ in_plan: plan.plan, state })}
      />
      {offered.map(([action, shown]) => {
        const Icon = ICONS[action];
        return (
          shown && (
            <button
              key={action}
              className={action === "cancel" || action === "verify" ? undefined : "primary"}
              onClick={() => setOpen(action)}
            >
              <Icon /> {t(`${action}.action`)}
            </button>
          )
        );
      })}
      {(open === "execute" || open === "resume") && <ExecuteDialog {...props} />}
      {(open === "approve" || open === "pause" || open === "cancel") && <StepDialog step={open} {...props} />}
      {open === "verify" && <VerifyDialog {...props} />}
    </>
  );
}
