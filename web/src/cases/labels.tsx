import type { Api } from "../api/client";
import { named } from "../i18n";
import { Text } from "../ui/Text";

/** A viewer gets no message, and a record may have none: then the error's type or class stands for it. */
export function headline(message: string | null, failure: Pick<Api["Case"], "type" | "class">): string {
  return message?.trim().split("\n", 1)[0] || failure.type || named("class", failure.class);
}

/** A Java class without its package. */
export const shortType = (type: string) => type.replace(/^([a-z]\w*\.)+(?=[A-Z])/, "");

export function ClassTag({ name }: { name: string | null }) {
  return name && <span className="tag">{named("class", name)}</span>;
}

interface Partition {
  partition: number | null;
  queue?: string | null;
}

/** A RocketMQ queue goes by its name, such as `broker-a:2`. */
export const partitionName = ({ partition, queue }: Partition) =>
  queue || (partition === null ? "" : String(partition));

export function Place({ topic, offset, ...where }: Partition & { topic: string | null; offset?: string | null }) {
  const name = partitionName(where);
  return <Text mono>{topic && topic + (name && `[${name}]`) + (offset ? `@${offset}` : "")}</Text>;
}
