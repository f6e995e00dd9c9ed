import { keepPreviousData, useIsFetching, useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useId, useState } from "react";
import { type Api, refresh } from "../api/client";
import { finished } from "../api/jobs";
import { t } from "../i18n";
import { Command, quoted } from "../ui/Copy";
import { Dialog } from "../ui/Dialog";
import { Field } from "../ui/layout";
import { Notes } from "../ui/Notice";
import { useSettled } from "../ui/settled";
import { Failure, Loading } from "../ui/states";
import { JobProgress } from "./JobProgress";

interface Reply<Result> {
  result: Result;
  command?: string;
  notes: string[];
}

interface Props<Result> {
  title: string;
  /** The button that goes ahead. */
  verb: (preview?: Result) => string;
  danger?: boolean;
  wide?: boolean;
  usualReason?: string;
  /** Stands for what `children` hold: a new one is previewed anew. Null while they are not filled in. */
  inputs?: string | null;
  /** `seen` is the preview that the person has agreed to. */
  send: (change: Api["Change"], seen?: Result) => Promise<{ data?: Reply<Result> | Api["Job"] }>;
  preview?: (result: Result) => ReactNode;
  hasEffect?: (preview: Result) => boolean;
  onDone?: (result: Result) => void;
  mayDismiss?: () => boolean;
  onClose: () => void;
  children?: ReactNode;
}

/** The server leaves a blank for the reason, so that typing one costs no new preview. */
const withReason = (command: string, reason: string) =>
  reason ? command.replace(/--reason TEXT(?!.*--reason TEXT)/s, () => `--reason ${quoted(reason)}`) : command;

function ReasonField({ value, onChange }: { value: string; onChange: (reason: string) => void }) {
  return (
    <Field label={t("field.reason")} hint={t("change.reasonHint")}>
      <input
        required
        data-autofocus
        pattern=".*\S.*"
        value={value}
        onFocus={(event) => event.target.select()}
        onChange={(event) => onChange(event.target.value)}
      />
    </Field>
  );
}

/** Every change goes as on the command line: a preview, a reason, and only then the change that was previewed. */
export function ChangeDialog<Result>(props: Props<Result>) {
  const { title, verb, danger, wide, inputs = "", send, hasEffect = () => true, onDone, onClose } = props;
  const [reason, setReason] = useState(props.usualReason ?? "");
  const [job, setJob] = useState<Api["Job"]>();
  const queryKey = ["preview", useId()];
  // A preview may read a million cases, so none starts while another runs.
  const settled = useSettled(inputs, useIsFetching({ queryKey }) > 0);
  const current = inputs !== null && inputs === settled;
  const preview = useQuery({
    queryKey: [...queryKey, settled],
    queryFn: () => finished<Reply<Result>>(send({}), setJob),
    enabled: current,
    placeholderData: keepPreviousData,
    staleTime: Infinity,
    gcTime: 0,
  });
  const execution = useMutation({
    mutationFn: () => finished<Reply<Result>>(send({ execute: true, reason }, preview.data?.result), setJob),
    onSettled: () => void refresh(),
    onSuccess: ({ result }) => {
      onClose();
      onDone?.(result);
    },
  });

  const shown = inputs === null ? undefined : preview.data;
  const ready = current && !!shown && !preview.isPlaceholderData && hasEffect(shown.result) && !execution.isPending;

  return (
    <Dialog
      title={title}
      wide={wide}
      mayDismiss={props.mayDismiss}
      onClose={onClose}
      onSubmit={() => ready && execution.mutate()}
      actions={
        <button className={danger ? "primary danger" : "primary"} disabled={!ready} aria-busy={execution.isPending}>
          {verb(shown?.result)}
        </button>
      }
    >
      {props.children}
      {shown ? props.preview?.(shown.result) : props.preview && preview.isFetching && !job && <Loading />}
      {shown && <Notes notes={shown.notes} />}
      {job && <JobProgress job={job} />}
      {current && preview.error && <Failure error={preview.error} retry={() => preview.refetch()} />}
      {execution.error && <Failure error={execution.error} />}
      <ReasonField value={reason} onChange={setReason} />
      {shown?.command && <Command line={withReason(shown.command, reason)} />}
    </Dialog>
  );
}
