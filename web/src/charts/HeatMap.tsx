import { type KeyboardEvent, useState } from "react";
import { Link } from "wouter";
import { type Api, href } from "../api/client";
import { partitionName } from "../cases/labels";
import { t } from "../i18n";
import { isTrouble, statusTone } from "../ui/Badge";

const SHADES = 4;
const MOST_NUMBERED = 128;

export const partitionHref = ({ group, topic }: { group: string; topic: string }, partition: number) =>
  href(`/partitions/${partition}`, { group, topic });

/** Colour is kept for trouble. Lag alone is a shade, by its number of digits. */
function look({ status, lag }: Api["Subscription"]["partitions"][number]): string {
  if (isTrouble(status)) return `trouble ${statusTone(status)}`;
  if (statusTone(status) === "neutral") return "idle";
  return `shade-${Math.min(SHADES, Math.floor(Math.log10(lag || 1)))}`;
}

function move(event: KeyboardEvent<HTMLElement>) {
  const cells = [...event.currentTarget.querySelectorAll("a")];
  const across = cells.filter((cell) => cell.offsetTop === cells[0]?.offsetTop).length;
  const by = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -across, ArrowDown: across }[event.key];
  if (!by) return;
  event.preventDefault();
  cells[cells.indexOf(event.target as HTMLAnchorElement) + by]?.focus();
}

/** One stop for Tab, on the first partition in trouble. The arrow keys reach the others. */
export function HeatMap({ subscription }: { subscription: Api["Subscription"] }) {
  const { group, topic, partitions } = subscription;
  const [visited, visit] = useState<number>();
  const stop = visited ?? (partitions.find(({ status }) => isTrouble(status)) ?? partitions[0])?.partition;
  const dense = partitions.length > MOST_NUMBERED;
  return (
    <div
      className={dense ? "heat dense" : "heat"}
      role="group"
      aria-label={t("heat.label", { group, topic })}
      onKeyDown={move}
    >
      {partitions.map((cell) => {
        const { partition, status, lag } = cell;
        const label = t("heat.cell", {
          partition: partitionName(cell),
          status: t(`status.${status}`),
          lag: lag ?? "—",
        });
        return (
          <Link
            key={partition}
            href={partitionHref(subscription, partition)}
            className={look(cell)}
            aria-label={label}
            title={label}
            tabIndex={partition === stop ? 0 : -1}
            onFocus={() => visit(partition)}
          >
            {(!dense || isTrouble(status)) && partitionName(cell).replace(/.*:/, "")}
          </Link>
        );
      })}
    </div>
  );
}

export function HeatLegend() {
  return (
    <div className="legend">
      <span>
        {t("field.lag")} 0
        {Array.from({ length: SHADES + 1 }, (_, shade) => (
          <i key={shade} className={`shade-${shade}`} />
        ))}
        {t("heat.most", { count: 10 ** SHADES })}
      </span>
      <span>
        <i className="trouble warning" />
        {t("heat.held")}
      </span>
      <span>
        <i className="trouble danger" />
        {t("status.stuck")}
      </span>
    </div>
  );
}
