import { useSyncExternalStore } from "react";
import { ago, dateTime, zonedTime } from "../i18n/format";

const TICK_MS = 5000;

function subscribe(listener: () => void) {
  const timer = setInterval(listener, TICK_MS);
  return () => clearInterval(timer);
}

export function Time({ at, exact }: { at: string | null | undefined; exact?: boolean }) {
  useSyncExternalStore(subscribe, () => Math.floor(Date.now() / TICK_MS));
  // A record can carry a time that no calendar has.
  if (!at || Number.isNaN(Date.parse(at))) return <span className="faint">{at || "—"}</span>;
  return (
    <time dateTime={at} title={zonedTime(at)}>
      {exact ? dateTime(at) : ago(at)}
    </time>
  );
}
