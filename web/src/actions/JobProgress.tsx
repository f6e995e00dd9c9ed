import type { Api } from "../api/client";
import { t } from "../i18n";

export function JobProgress({ job: { done, total } }: { job: Api["Job"] }) {
  return (
    <label className="stack-s muted small">
      {total ? t("change.progress", { done, total }) : t("change.working")}
      <progress value={total ? done : undefined} max={total || undefined} />
    </label>
  );
}
