import { type Api, api } from "../api/client";
import { t } from "../i18n";
import { number } from "../i18n/format";
import { Badge } from "../ui/Badge";
import { Facts } from "../ui/layout";
import { Notice } from "../ui/Notice";
import { Text } from "../ui/Text";
import { toast } from "../ui/Toasts";
import { ChangeDialog } from "./ChangeDialog";
import type { ActionProps } from "./target";

const STEPS = {
  discard: { path: "/discard" },
  restore: { path: "/discard", undo: true },
  close: { path: "/close" },
  reopen: { path: "/close", undo: true },
  purge: { path: "/purge" },
} as const;

function Preview({ change }: { change: Api["StateChange"] }) {
  if (change.cases === 0) return <Notice tone="info" title={t("change.nothing")} />;
  return (
    <>
      <div className="row wide-gaps">
        {Object.entries(change.states).map(([state, count]) => (
          <span key={state} className="row">
            <Badge kind="state" value={state as Api["State"]} /> <strong>{number(count)}</strong>
          </span>
        ))}
      </div>
      {change.remaining_copies.length > 0 && (
        <Notice tone="warning" title={t("purge.copies")}>
          <Facts across rows={change.remaining_copies.map(({ place, what }) => [place, <Text>{what}</Text>])} />
        </Notice>
      )}
    </>
  );
}

export function StateDialog({ step, target, onDone, onClose }: ActionProps & { step: keyof typeof STEPS }) {
  const { path, ...options } = STEPS[step];
  return (
    <ChangeDialog<Api["StateChange"]>
      title={t(`${step}.action`)}
      verb={(preview) => (preview ? t(`${step}.verb`, { count: preview.cases }) : t(`${step}.action`))}
      danger={step === "purge" || step === "discard"}
      send={(change, seen) => api.POST(path, { body: { ...target, up_to: seen?.up_to, ...options, ...change } })}
      preview={(change) => <Preview change={change} />}
      hasEffect={({ cases }) => cases > 0}
      onDone={({ cases }) => {
        toast(t(`${step}.done`, { count: cases }));
        onDone?.();
      }}
      onClose={onClose}
    >
      <p className="muted">{t(`${step}.about`)}</p>
    </ChangeDialog>
  );
}
