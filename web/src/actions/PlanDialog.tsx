import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { type Api, api, queries, reply } from "../api/client";
import { finished } from "../api/jobs";
import { t } from "../i18n";
import { Dialog } from "../ui/Dialog";
import { Field } from "../ui/layout";
import { Notice } from "../ui/Notice";
import { Options } from "../ui/Options";
import { Failure } from "../ui/states";
import { JobProgress } from "./JobProgress";
import type { ActionProps } from "./target";

const DESTINATIONS = ["usual", "origin", "topic"] as const;

/** It reads every case of the plan, so it is kept for as long as the plan stays in one state. */
export const dryRunQuery = (id: string, state: Api["PlanState"]) => ({
  queryKey: ["dry-run", id, state],
  queryFn: () => reply(api.GET("/plans/{id}/dry-run", { params: { path: { id } } })),
  staleTime: 10_000,
  refetchOnWindowFocus: false,
});

/** Makes a plan, and goes to its dry run. */
export function PlanDialog({ target, again, onClose }: ActionProps & { again?: boolean }) {
  const [destination, setDestination] = useState<(typeof DESTINATIONS)[number]>("usual");
  const [topic, setTopic] = useState("");
  const [job, setJob] = useState<Api["Job"]>();
  const body = {
    ...target,
    again,
    to_origin: destination === "origin",
    to_topic: destination === "topic" ? topic.trim() : undefined,
  };
  const planning = useMutation({
    mutationFn: () => finished<Api["DryRunReply"]>(api.POST("/plans", { body }), setJob),
    onSuccess: (made) => queries.setQueryData(dryRunQuery(made.result.plan, made.result.state).queryKey, made),
  });
  return (
    <Dialog
      title={t(again ? "again.action" : "redrive.action")}
      onClose={onClose}
      onSubmit={() => planning.mutate(undefined, { onSuccess: ({ result }) => navigate(`/redrives/${result.plan}`) })}
      actions={
        <button className="primary" data-autofocus disabled={planning.isPending} aria-busy={planning.isPending}>
          {t("redrive.plan")}
        </button>
      }
    >
      <p className="muted">{t("redrive.about")}</p>
      {again && <Notice tone="warning">{t("again.about")}</Notice>}
      <Options
        label={t("dry.destinations")}
        value={destination}
        onChange={setDestination}
        choices={DESTINATIONS.map((value) => ({
          value,
          label: t(`destination.${value}`),
          about: t(`destination.${value}.about`),
        }))}
      />
      {destination === "topic" && (
        <Field label={t("field.topic")}>
          <input className="mono" required value={topic} onChange={(event) => setTopic(event.target.value)} />
        </Field>
      )}
      {job && <JobProgress job={job} />}
      {planning.error && <Failure error={planning.error} />}
    </Dialog>
  );
}
