import { useEffect, useState } from "react";

const TYPING_PAUSE_MS = 300;

/** The value as it was when typing last paused. It stays while `held`. */
export function useSettled<T>(value: T, held = false): T {
  const [settled, settle] = useState(value);
  useEffect(() => {
    if (held) return;
    const timer = setTimeout(() => settle(value), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [value, held]);
  return settled;
}
