import { Search as Icon } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";

interface Props {
  label: string;
  /** The search in force. Without it, the box empties after each search. */
  value?: string;
  onSearch: (text: string) => void;
  children?: ReactNode;
}

/** `/` goes to it from anywhere on the page. */
export function Search({ label, value, onSearch, children }: Props) {
  const box = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const jump = (event: KeyboardEvent) => {
      if (event.key !== "/" || (event.target as Element).closest("input:not([type=checkbox]), textarea, dialog"))
        return;
      event.preventDefault();
      box.current?.focus();
    };
    addEventListener("keydown", jump);
    return () => removeEventListener("keydown", jump);
  }, []);
  useEffect(() => {
    if (box.current && value !== undefined) box.current.value = value;
  }, [value]);
  return (
    <form
      className="search"
      role="search"
      onSubmit={(event) => {
        event.preventDefault();
        onSearch(box.current?.value.trim() ?? "");
        if (value === undefined && box.current) box.current.value = "";
      }}
    >
      {children}
      <Icon />
      <input ref={box} type="search" aria-label={label} placeholder={label} spellCheck={false} />
      <kbd aria-hidden>/</kbd>
    </form>
  );
}
