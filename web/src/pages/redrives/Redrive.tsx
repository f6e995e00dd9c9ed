import { Link } from "wouter";
import { hooks, href, REFRESH_MS } from "../../api/client";
import { useSession } from "../../api/session";
import { t, translated } from "../../i18n";
import { Badge } from "../../ui/Badge";
import { Card, Facts, Page } from "../../ui/layout";
import { Notice } from "../../ui/Notice";
import { Loaded } from "../../ui/states";
import { Steps } from "../../ui/Steps";
import { Text } from "../../ui/Text";
import { Time } from "../../ui/Time";
import { DryRun } from "./DryRun";
import { isMoving, isOver, isVerified, type Plan, useLacksApproval } from "./plan";
import { PlanActions } from "./PlanActions";
import { ProgressBar, Tally } from "./Progress";

const POLL_MS = 700;

/** What a person should know or do now. */
function Situation({ plan }: { plan: Plan }) {
  const unapproved = useLacksApproval(plan);
  const failures = (
    <Link className="button" href={href("/cases", { in_plan: plan.plan, state: "open" })}>
      {t("redrive.toFailed")}
    </Link>
  );
  return (
    <>
      {plan.state === "planned" && (
        <Notice tone="info" title={t("redrive.notSent")}>
          {t(unapproved ? "redrive.unapproved" : "redrive.notSent.about")}
        </Notice>
      )}
      {plan.note && (
        <Notice tone={plan.state === "stopped" ? "danger" : "info"} title={t(`plan.${plan.state}`)}>
          <Text>{translated(plan.note)}</Text>
        </Notice>
      )}
      {plan.failed > 0 && (
        <Notice tone="danger" title={t("redrive.failed", { count: plan.failed })} action={failures} />
      )}
      {isOver(plan) && plan.sent > 0 && (
        <Notice tone="info" title={t("redrive.unconfirmed")}>
          {t("redrive.unconfirmed.about")}
        </Notice>
      )}
      {isVerified(plan) && <Notice tone="good" title={t("redrive.verified", { count: plan.cases })} />}
    </>
  );
}

function Course({ plan }: { plan: Plan }) {
  const { server } = useSession();
  const approval = server.approval_required ? [t("redrive.step.approve")] : [];
  const steps = [t("redrive.step.dry"), ...approval, t("redrive.step.send"), t("redrive.step.verify")];
  const left = isVerified(plan) ? 0 : plan.state === "done" ? 1 : plan.state !== "planned" || plan.approved_by ? 2 : 3;
  return (
    <Card>
      {plan.state !== "cancelled" && <Steps steps={steps} at={steps.length - left} />}
      {plan.state !== "planned" && (
        <>
          <ProgressBar plan={plan} />
          <Tally plan={plan} />
        </>
      )}
      <Situation plan={plan} />
    </Card>
  );
}

function Record({ plan }: { plan: Plan }) {
  const person = (name: string) => name && <Text>{name}</Text>;
  return (
    <Card>
      <Facts
        across
        rows={[
          [
            t("nav.cases"),
            <Link href={href("/cases", { in_plan: plan.plan })}>{t("common.cases", { count: plan.cases })}</Link>,
          ],
          [t("field.planned"), <Time at={plan.planned_at} exact />],
          [t("redrive.plannedBy"), person(plan.planned_by)],
          [t("redrive.approvedBy"), person(plan.approved_by)],
          [t("redrive.executedBy"), person(plan.executed_by)],
          [t("redrive.selection"), person(plan.selection)],
        ]}
      />
    </Card>
  );
}

export function Redrive({ id }: { id: string }) {
  const { isOperator } = useSession();
  const found = hooks.useQuery(
    "get",
    "/plans/{id}",
    { params: { path: { id } } },
    {
      refetchInterval: ({ state: { data } }) => (data && (isMoving(data) || data.sent > 0) ? POLL_MS : REFRESH_MS),
    },
  );
  const shown = found.data;
  return (
    <Page
      title={shown?.plan ?? id}
      parent={{ href: "/redrives", label: t("nav.redrives") }}
      heading={shown && t("redrive.heading", { count: shown.cases })}
      about={shown && <Badge kind="plan" value={shown.state} />}
      actions={shown && isOperator && <PlanActions plan={shown} />}
    >
      <Loaded query={found}>
        {(plan) => (
          <>
            <Course plan={plan} />
            {isOperator && plan.pending > 0 && !isOver(plan) && !isMoving(plan) && <DryRun plan={plan} />}
            <Record plan={plan} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
