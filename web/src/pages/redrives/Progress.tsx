import type { Api } from "../../api/client";
import { t } from "../../i18n";
import { number } from "../../i18n/format";
import { Stat } from "../../ui/layout";

const PARTS = [
  ["handled", "good"],
  ["sent", "info"],
  ["failed", "danger"],
  ["skipped", "neutral"],
] as const;

export function ProgressBar({ plan }: { plan: Api["Plan"] }) {
  const words = PARTS.map(([name]) => `${t(`outcome.${name}`)} ${number(plan[name])}`).join(", ");
  return (
    <div
      className="meter"
      role="progressbar"
      aria-label={t("field.progress")}
      aria-valuemax={plan.cases}
      aria-valuenow={plan.cases - plan.pending}
      aria-valuetext={words}
      title={words}
    >
      {PARTS.map(
        ([name, tone]) =>
          plan[name] > 0 && <i key={name} className={tone} style={{ width: `${(100 * plan[name]) / plan.cases}%` }} />,
      )}
    </div>
  );
}

export function Tally({ plan }: { plan: Api["Plan"] }) {
  return (
    <div className="tally">
      <Stat label={t("outcome.pending")} value={number(plan.pending)} />
      <Stat label={t("outcome.unconfirmed")} value={number(plan.sent)} tone={plan.sent ? "info" : ""} />
      <Stat label={t("outcome.handled")} value={number(plan.handled)} tone={plan.handled ? "good" : ""} />
      <Stat label={t("outcome.failed")} value={number(plan.failed)} tone={plan.failed ? "danger" : ""} />
      <Stat label={t("outcome.skipped")} value={number(plan.skipped)} />
    </div>
  );
}
