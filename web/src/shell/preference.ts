import { useSyncExternalStore } from "react";

/** A choice that this browser remembers. `apply` is called now and after each change. */
export function preference<T extends string>(name: string, choices: readonly T[], usual: T, apply: (value: T) => void) {
  const key = `lazaret.${name}`;
  const changes = new EventTarget();
  let value = choices.find((choice) => choice === localStorage.getItem(key)) ?? usual;
  apply(value);
  const subscribe = (listener: () => void) => {
    changes.addEventListener("change", listener);
    return () => changes.removeEventListener("change", listener);
  };
  return {
    choices,
    get: () => value,
    useValue: () => useSyncExternalStore(subscribe, () => value),
    set: (next: T) => {
      localStorage.setItem(key, (value = next));
      apply(next);
      changes.dispatchEvent(new Event("change"));
    },
  };
}
