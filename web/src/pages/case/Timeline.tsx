import type { Api } from "../../api/client";
import { named, t } from "../../i18n";
import type { Tone } from "../../ui/Badge";
import { Card } from "../../ui/layout";
import { Text } from "../../ui/Text";
import { Time } from "../../ui/Time";

const TONES: Record<string, Tone> = {
  "first-failure": "danger",
  "last-failure": "danger",
  isolate: "warning",
  fix: "warning",
  redrive: "info",
  verify: "good",
};

export function Timeline({ item, events }: { item: Api["Case"]; events: Api["Event"][] }) {
  return (
    <Card title={t("case.timeline")}>
      <ol className="timeline">
        {events.map(({ at, action, person, detail, reason }, index) => (
          <li key={index} className={TONES[action] ?? "neutral"}>
            <p className="row">
              <strong className="grow">{named("did", action)}</strong>
              <small>
                <Time at={at} exact />
              </small>
            </p>
            <small className="dots">
              {action === "last-failure" && item.attempts > 0 && (
                <span>{t("case.attempts", { count: item.attempts })}</span>
              )}
              {[person, detail].map((text, place) => text && <Text key={place}>{text}</Text>)}
            </small>
            {reason && (
              <blockquote>
                <Text>{reason}</Text>
              </blockquote>
            )}
          </li>
        ))}
        {item.state === "handled" && (
          <li className="good">
            <strong>{t("state.handled")}</strong>
          </li>
        )}
      </ol>
    </Card>
  );
}
