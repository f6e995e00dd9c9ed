import type { Api } from "../api/client";
import { t } from "../i18n";
import { useAddress } from "../shell/address";
import { Segments } from "../ui/Segments";
import type { Point } from "./TimeChart";

const SPANS = ["1h", "24h", "7d", "30d"] as const;
const HOURS = { "1h": 1, "24h": 24, "7d": 7 * 24, "30d": 30 * 24 };

/** The shortest that reaches back to this time. */
export const spanSince = (time: string) =>
  SPANS.find((span) => Date.now() - Date.parse(time) < HOURS[span] * 3_600_000) ?? "30d";

/** How far back the page's charts go, and the control that changes it. */
export function useSpan(usual: (typeof SPANS)[number]) {
  const address = useAddress();
  const span = SPANS.find((each) => each === address.get("span")) ?? usual;
  const choices = SPANS.map((value) => ({ value, label: t(`span.${value}`) }));
  const control = (
    <Segments label={t("span.label")} value={span} choices={choices} onChange={(next) => address.set({ span: next })} />
  );
  return [span, control] as const;
}

export const trendPoints = ({ start, step, counts }: Api["Trend"]): Point[] =>
  counts.map((value, at) => ({ time: Date.parse(start) + at * step * 1000, value }));
