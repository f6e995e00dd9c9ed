import { type KeyboardEvent, type PointerEvent, useState } from "react";
import { t } from "../i18n";
import { axisTime, compact, number } from "../i18n/format";

export interface Point {
  time: number;
  value: number;
}

/** The next of 2, 4, 6, 8, 10, 20, ... so that half of it is round too. */
function ceiling(value: number): number {
  const step = 2 * 10 ** Math.max(0, Math.ceil(Math.log10(value || 1)) - 1);
  return Math.max(1, Math.ceil(value / step)) * step;
}

// The drawing is 100 by 100 and is stretched to fit. Labels are HTML, so they are not stretched with it.
function Marks({ xs, ys, bars }: { xs: number[]; ys: number[]; bars?: boolean }) {
  const width = 100 / xs.length;
  const line = xs.map((x, at) => `${x},${ys[at] ?? 0}`).join(" ");
  return (
    <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden>
      <path className="grid" d="M0 0H100M0 50H100M0 100H100" />
      {bars ? (
        ys.map((y, at) => <rect key={at} x={(at + 0.12) * width} y={y} width={width * 0.76} height={100 - y} />)
      ) : (
        <>
          <polygon points={`0,100 ${line} 100,100`} />
          <polyline points={line} />
        </>
      )}
    </svg>
  );
}

export function TimeChart({ label, points, bars }: { label: string; points: Point[]; bars?: boolean }) {
  const [chosen, choose] = useState<number>();
  const [first, last] = [points[0], points.at(-1)];
  if (!first || !last || first.time === last.time) return <p className="chart placeholder">{t("chart.empty")}</p>;

  const span = last.time - first.time;
  const top = ceiling(Math.max(...points.map(({ value }) => value)));
  const xs = points.map(({ time }, at) => 100 * (bars ? (at + 0.5) / points.length : (time - first.time) / span));
  const ys = points.map(({ value }) => (value > 0 ? Math.min(98, 100 - (100 * value) / top) : 100));
  const point = points[chosen ?? -1];
  const x = xs[chosen ?? -1] ?? 0;

  const follow = (event: PointerEvent) => {
    const box = event.currentTarget.getBoundingClientRect();
    const distances = xs.map((each) => Math.abs(each - (100 * (event.clientX - box.left)) / box.width));
    choose(distances.indexOf(Math.min(...distances)));
  };
  const step = (event: KeyboardEvent) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (by) choose(Math.max(0, Math.min(points.length - 1, (chosen ?? points.length) + by)));
  };

  return (
    <div className="chart">
      <div className="chart-y" aria-hidden>
        {[top, top / 2, 0].map((value) => (
          <span key={value}>{compact(value)}</span>
        ))}
      </div>
      <div
        className="chart-plot"
        role="group"
        aria-label={label}
        tabIndex={0}
        onPointerMove={follow}
        onPointerLeave={() => choose(undefined)}
        onKeyDown={step}
        onBlur={() => choose(undefined)}
      >
        <Marks xs={xs} ys={ys} bars={bars} />
        {point && (
          <div className={`chart-cursor ${x > 50 ? "left" : ""}`} style={{ left: `${x}%` }}>
            <output>
              <strong>{number(point.value)}</strong> {axisTime(point.time, span)}
            </output>
          </div>
        )}
      </div>
      <div className="chart-x" aria-hidden>
        <span>{axisTime(first.time, span)}</span>
        <span>{axisTime(last.time, span)}</span>
      </div>
    </div>
  );
}
