import { useEffect, useState } from "react";
import { Notice } from "./Notice";

const SHOWN_MS = 6000;

interface Toast {
  text: string;
  tone: "good" | "danger";
}

let show: ((toast: Toast) => void) | undefined;

export const toast = (text: string, tone: Toast["tone"] = "good") => show?.({ text, tone });

export function Toasts() {
  const [shown, setShown] = useState<Toast>();
  useEffect(() => {
    show = setShown;
    const timer = setTimeout(() => setShown(undefined), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [shown]);
  return (
    <div className="toasts" aria-live="polite">
      {shown && <Notice tone={shown.tone} title={shown.text} />}
    </div>
  );
}
