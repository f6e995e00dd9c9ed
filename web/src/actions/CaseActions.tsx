import { Archive, Eraser, type LucideIcon, Repeat, Send, Trash2, Undo2, Wrench } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Api } from "../api/client";
import { useSession } from "../api/session";
import { t } from "../i18n";
import { FixDialog } from "./FixDialog";
import { PlanDialog } from "./PlanDialog";
import { StateDialog } from "./StateDialog";
import type { ActionProps, Target } from "./target";

type State = Api["State"];

interface Action {
  name: "redrive" | "again" | "fix" | "discard" | "restore" | "close" | "reopen" | "purge";
  icon: LucideIcon;
  takes: State[];
}

export const UNRESOLVED: State[] = ["open", "fixed"];

const ACTIONS: Action[] = [
  { name: "purge", icon: Eraser, takes: ["closed"] },
  { name: "reopen", icon: Undo2, takes: ["closed"] },
  { name: "restore", icon: Undo2, takes: ["discarded"] },
  { name: "discard", icon: Trash2, takes: UNRESOLVED },
  { name: "close", icon: Archive, takes: ["handled", "sent", "discarded"] },
  { name: "again", icon: Repeat, takes: ["sent", "handled"] },
  { name: "fix", icon: Wrench, takes: UNRESOLVED },
  { name: "redrive", icon: Send, takes: UNRESOLVED },
];

function ActionDialog({ name, ...props }: ActionProps & Pick<Action, "name">): ReactNode {
  if (name === "fix") return <FixDialog {...props} />;
  if (name === "redrive" || name === "again") return <PlanDialog again={name === "again"} {...props} />;
  return <StateDialog step={name} {...props} />;
}

interface Props {
  /** Those that the chosen cases are in. */
  states: State[];
  /** The chosen cases that are in these states. */
  target: (states: State[]) => Target;
  only?: Action["name"][];
  onDone?: () => void;
}

/** A button for each thing that this person may do to these cases. */
export function CaseActions({ states, target, only, onDone }: Props) {
  const { isOperator, isAdmin } = useSession();
  const [open, setOpen] = useState<{ name: Action["name"]; target: Target }>();
  const offered = ACTIONS.filter(
    ({ name }) => (name === "purge" ? isAdmin : isOperator) && (!only || only.includes(name)),
  );
  return (
    <>
      {offered.map(({ name, icon: Icon, takes }) => {
        const taken = takes.filter((state) => states.includes(state));
        return (
          taken.length > 0 && (
            <button
              key={name}
              className={name === "redrive" ? "primary" : undefined}
              onClick={() => setOpen({ name, target: target(taken) })}
            >
              <Icon /> {t(`${name}.action`)}
            </button>
          )
        );
      })}
      {open && <ActionDialog {...open} onDone={onDone} onClose={() => setOpen(undefined)} />}
    </>
  );
}
