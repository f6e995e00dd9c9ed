import { Link } from "wouter";
import { type Api, hooks, href, refresh } from "../../api/client";
import { jobFailure } from "../../api/jobs";
import { useSession } from "../../api/session";
import { t } from "../../i18n";
import { Card } from "../../ui/layout";
import { Notice } from "../../ui/Notice";
import { Failure, Loaded } from "../../ui/states";
import { Steps } from "../../ui/Steps";
import { Text } from "../../ui/Text";
import type { Place } from "./IsolateDialog";

const POLL_MS = 500;

function Progress({ job, place: { group, topic } }: { job: Api["Job"]; place: Place }) {
  const kafka = useSession().server.broker === "kafka";
  const cancel = hooks.useMutation("post", "/jobs/{id}/cancel", { onSuccess: refresh });
  if (job.state === "failed" || job.state === "interrupted") return <Failure error={jobFailure(job)} />;

  const result = (job.reply as { result: Api["Isolation"] } | null)?.result;
  const waiting = job.what === "waiting for members";
  const steps = [
    t("isolate.step.save"),
    ...(kafka || waiting ? [t("isolate.step.stop")] : []),
    t("isolate.step.commit"),
  ];
  const stop = (
    <button disabled={cancel.isPending} onClick={() => cancel.mutate({ params: { path: { id: job.id } }, body: {} })}>
      {t("isolate.giveUp")}
    </button>
  );
  const onward = (
    <Link className="button primary" href={href("/cases", { group, topic, state: "open" })}>
      {t("isolate.toCases")}
    </Link>
  );
  return (
    <Card title={t("isolate.action")}>
      <Steps steps={steps} at={result ? steps.length : Number(waiting)} />
      {result ? (
        <Notice
          tone="good"
          title={t("isolate.done", { count: result.records, resume: result.resume_at })}
          action={onward}
        >
          {kafka && t("isolate.done.about")}
        </Notice>
      ) : waiting ? (
        <Notice tone="warning" title={t("isolate.stopNow", { group })} action={stop}>
          {t("isolate.stopNow.about")}
        </Notice>
      ) : (
        <Notice tone="info" title={t("isolate.saving")} action={stop}>
          {job.notes.length > 0 && <Text>{job.notes.at(-1)}</Text>}
        </Notice>
      )}
      {cancel.error && <Failure error={cancel.error} />}
    </Card>
  );
}

/** Its id is in the address, so a reload while the consumers stop loses nothing. */
export function IsolateJob({ id, place }: { id: string; place: Place }) {
  const job = hooks.useQuery(
    "get",
    "/jobs/{id}",
    { params: { path: { id } } },
    { refetchInterval: ({ state }) => state.data?.state === "running" && POLL_MS, refetchOnWindowFocus: false },
  );
  return <Loaded query={job}>{(data) => <Progress job={data} place={place} />}</Loaded>;
}
