import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { ChangeDialog } from "../../actions/ChangeDialog";
import { dryRunQuery } from "../../actions/PlanDialog";
import { type Api, api } from "../../api/client";
import { t } from "../../i18n";
import { duration } from "../../i18n/format";
import { Card, Field } from "../../ui/layout";
import { Notes } from "../../ui/Notice";
import { Loaded } from "../../ui/states";
import { Destinations } from "./DryRun";

export interface PlanProps {
  plan: Api["Plan"];
  onClose: () => void;
}

const USUAL_PACE = { rate: "100", first: "5", max_failures: "10" };

export function ExecuteDialog({ plan, onClose }: PlanProps) {
  const [typed, setTyped] = useState(USUAL_PACE);
  const pace = { rate: Number(typed.rate), first: Number(typed.first), max_failures: Number(typed.max_failures) };
  const dryRun = useQuery({ ...dryRunQuery(plan.plan, plan.state), refetchOnMount: false });
  const complete = Object.values(typed).every(Boolean) && dryRun.isSuccess;
  return (
    <ChangeDialog<Api["Plan"]>
      title={t("execute.title", { plan: plan.plan })}
      verb={() => t("execute.verb", { count: plan.pending })}
      inputs={complete ? JSON.stringify(pace) : null}
      send={(change) =>
        api.POST("/plans/{id}/execute", { params: { path: { id: plan.plan } }, body: { ...pace, ...change } })
      }
      onClose={onClose}
    >
      <Loaded query={dryRun}>
        {({ result }) => (
          <>
            <Card flush>
              <Destinations run={result} />
            </Card>
            <Notes tone="warning" notes={result.warnings} />
          </>
        )}
      </Loaded>
      <div className="thirds">
        {(["rate", "first", "max_failures"] as const).map((name) => (
          <Field key={name} label={t(`execute.${name}`)}>
            <input
              type="number"
              required
              min={name === "rate" ? 1 : 0}
              value={typed[name]}
              onChange={(event) => setTyped({ ...typed, [name]: event.target.value })}
            />
          </Field>
        ))}
      </div>
      {pace.rate > 0 && (
        <small>{t("execute.about", { time: duration(Math.max(1000, (1000 * plan.pending) / pace.rate)) })}</small>
      )}
    </ChangeDialog>
  );
}

export function StepDialog({
  step,
  plan: { plan: id },
  onClose,
}: PlanProps & { step: "approve" | "pause" | "cancel" }) {
  return (
    <ChangeDialog<Api["Plan"]>
      title={t(`${step}.title`, { plan: id })}
      verb={() => t(`${step}.action`)}
      danger={step === "cancel"}
      // Somebody who pauses is in a hurry.
      usualReason={step === "pause" ? t("pause.reason") : undefined}
      send={(body) => api.POST(`/plans/{id}/${step}`, { params: { path: { id } }, body })}
      onClose={onClose}
    >
      <p className="muted">{t(`${step}.about`)}</p>
    </ChangeDialog>
  );
}
