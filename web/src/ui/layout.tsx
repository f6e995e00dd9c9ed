import { ChevronRight } from "lucide-react";
import { type ReactNode, useId } from "react";
import { Link } from "wouter";

interface PageProps {
  /** For the browser's tab, and for the heading unless `heading` is given. */
  title: string;
  heading?: ReactNode;
  parent?: { href: string; label: string };
  about?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, heading, parent, about, actions, children }: PageProps) {
  return (
    <div className="page">
      <title>{`${title} · Lazaret`}</title>
      <header>
        <div className="grow">
          {parent && (
            <p className="crumbs">
              <Link href={parent.href}>{parent.label}</Link>
              <ChevronRight />
              {title}
            </p>
          )}
          <h1>{heading ?? title}</h1>
          {about && <div className="about">{about}</div>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </header>
      {children}
    </div>
  );
}

interface CardProps {
  title?: ReactNode;
  aside?: ReactNode;
  /** For a table or a list, which reaches the edges. */
  flush?: boolean;
  children: ReactNode;
}

export function Card({ title, aside, flush, children }: CardProps) {
  const heading = useId();
  return (
    <section className="card" aria-labelledby={title ? heading : undefined}>
      {title && (
        <header>
          <h2 id={heading}>{title}</h2>
          {aside}
        </header>
      )}
      <div className={flush ? "flush" : "stack"}>{children}</div>
    </section>
  );
}

/** Names and values. A row whose value is false, null or empty is left out. */
export function Facts({ rows, across }: { rows: [string, ReactNode][]; across?: boolean }) {
  return (
    <dl className={across ? "facts across" : "facts"}>
      {rows
        .filter(([, value]) => Boolean(value) || value === 0)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

export function Stat({
  label,
  value,
  note,
  tone,
}: {
  label: string;
  value: ReactNode;
  note?: ReactNode;
  tone?: string;
}) {
  return (
    <div className={`stat ${tone ?? ""}`} role="group" aria-label={label}>
      <span>{label}</span>
      <strong>{value}</strong>
      {note && <small>{note}</small>}
    </div>
  );
}

export function Field({ label, hint, children }: { label: string; hint?: string; children: ReactNode }) {
  return (
    <div className="field">
      <label>
        <span>{label}</span>
        {children}
      </label>
      {hint && <small>{hint}</small>}
    </div>
  );
}
