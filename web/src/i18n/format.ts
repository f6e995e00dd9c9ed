import { language } from ".";

/** A formatter costs far more to make than to use, and a list uses hundreds. */
function perLanguage<T>(make: (locale: string) => T): () => T {
  const made: Record<string, T> = {};
  return () => (made[language.get()] ??= make(language.get()));
}

const plain = perLanguage((locale) => new Intl.NumberFormat(locale));
const short = perLanguage(
  (locale) => new Intl.NumberFormat(locale, { notation: "compact", maximumSignificantDigits: 3 }),
);
const relative = perLanguage((locale) => new Intl.RelativeTimeFormat(locale, { style: "narrow" }));
const dates = (options: Intl.DateTimeFormatOptions) =>
  perLanguage((locale) => new Intl.DateTimeFormat(locale, { ...options, hourCycle: "h23" }));
const full = dates({ dateStyle: "medium", timeStyle: "medium" });
const zoned = dates({ dateStyle: "medium", timeStyle: "long" });
const ofDay = dates({ timeStyle: "medium" });
const dayAndTime = dates({ month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" });

export const number = (value: number) => plain().format(value);
export const compact = (value: number) => (value < 10_000 && Number.isInteger(value) ? plain() : short()).format(value);
export const dateTime = (time: string | number) => full().format(new Date(time));
export const zonedTime = (time: string | number) => zoned().format(new Date(time));

const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
  ["second", 1000],
] as const;

/** Hours and days are used from two on, so that 119 minutes is not an hour. */
function measure(ms: number) {
  const [unit, length] =
    UNITS.find(([name, each]) => Math.abs(ms) >= (name === "minute" ? each : 2 * each)) ?? UNITS[3];
  return { unit, amount: Math.trunc(ms / length) };
}

export const axisTime = (time: number, spanMs: number) =>
  (spanMs < UNITS[0][1] / 2 ? ofDay() : dayAndTime()).format(time);

export function ago(time: string | number, now = Date.now()): string {
  const { unit, amount } = measure(new Date(time).getTime() - now);
  return relative().format(amount || -0, unit);
}

export function duration(ms: number): string {
  const { unit, amount } = measure(ms);
  return amount.toLocaleString(language.get(), { style: "unit", unit });
}

export function size(bytes: number): string {
  if (bytes < 10_000) return `${number(bytes)} B`;
  return bytes < 2 ** 20 ? `${(bytes / 2 ** 10).toFixed(1)} KiB` : `${(bytes / 2 ** 20).toFixed(1)} MiB`;
}

/** As the API gives a duration. */
export const seconds = (amount: number | null) => (amount === null ? null : duration(amount * 1000));
