import type { Api } from "../api/client";
import { named } from "../i18n";

export type Tone = "danger" | "warning" | "good" | "info" | "neutral";

const TONES = {
  state: {
    open: "danger",
    fixed: "warning",
    sent: "info",
    handled: "good",
    closed: "neutral",
    discarded: "neutral",
    purged: "neutral",
  },
  plan: {
    planned: "neutral",
    queued: "info",
    running: "info",
    interrupted: "warning",
    paused: "warning",
    stopped: "danger",
    cancelled: "neutral",
    done: "good",
  },
  status: {
    ok: "good",
    backlog: "info",
    stuck: "danger",
    stopped: "warning",
    "open-transaction": "warning",
    "offsets-gone": "danger",
    paused: "warning",
    blocked: "danger",
    "no-commit": "neutral",
    unavailable: "danger",
    unknown: "neutral",
  },
  breaker: { closed: "good", open: "danger", paused: "warning", unknown: "neutral" },
  wait: { delayed: "neutral", due: "info", behind: "warning" },
  outcome: { sending: "info", sent: "info", handled: "good", failed: "danger", skipped: "neutral" },
  firing: { firing: "danger", resolved: "good" },
} satisfies Record<string, Record<string, Tone>> & {
  state: Record<Api["State"], Tone>;
  plan: Record<Api["PlanState"], Tone>;
  status: Record<Api["Status"], Tone>;
};

export const statusTone = (status: Api["Status"]): Tone => TONES.status[status];
export const isTrouble = (status: Api["Status"]) => ["danger", "warning"].includes(statusTone(status));

export function Badge<Kind extends keyof typeof TONES>(props: {
  kind: Kind;
  value: keyof (typeof TONES)[Kind] & string;
}) {
  return <span className={`badge ${TONES[props.kind][props.value] as Tone}`}>{named(props.kind, props.value)}</span>;
}
