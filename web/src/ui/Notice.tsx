import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { translated } from "../i18n";
import { Text } from "./Text";

export const TONE_ICONS = { danger: CircleAlert, warning: TriangleAlert, good: CircleCheck, info: Info };

interface Props {
  tone: keyof typeof TONE_ICONS;
  title?: ReactNode;
  action?: ReactNode;
  children?: ReactNode;
}

export function Notice({ tone, title, action, children }: Props) {
  const Icon = TONE_ICONS[tone];
  return (
    <div className={`notice ${tone}`} role={tone === "danger" ? "alert" : "status"}>
      <Icon />
      <div className="grow">
        {title && <strong>{title}</strong>}
        {children && <div>{children}</div>}
      </div>
      {action}
    </div>
  );
}

/** The server's remarks. */
export function Notes({ notes, tone = "info" }: { notes: string[]; tone?: Props["tone"] }) {
  return notes.map((note, at) => (
    <Notice key={at} tone={tone}>
      <Text>{translated(note)}</Text>
    </Notice>
  ));
}
