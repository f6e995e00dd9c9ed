import { X } from "lucide-react";
import { type ReactNode, useEffect, useId, useRef } from "react";
import { t } from "../i18n";

interface Props {
  title: string;
  wide?: boolean;
  /** The buttons after Cancel. */
  actions?: ReactNode;
  onSubmit?: () => void;
  /** Asked before the person closes it, if that would lose their work. */
  mayDismiss?: () => boolean;
  onClose: () => void;
  children: ReactNode;
}

/** Open for as long as it is drawn. The browser keeps the focus inside, and closes it on Escape. */
export function Dialog({ title, wide, actions, onSubmit, mayDismiss = () => true, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useEffect(() => {
    const opener = document.activeElement;
    dialog.current?.showModal();
    dialog.current?.querySelector<HTMLElement>("[data-autofocus]")?.focus();
    return () => {
      if (opener instanceof HTMLElement) opener.focus();
    };
  }, []);
  const dismiss = () => mayDismiss() && onClose();
  return (
    <dialog
      ref={dialog}
      className={wide ? "wide" : undefined}
      aria-labelledby={heading}
      onCancel={(event) => event.target === dialog.current && !mayDismiss() && event.preventDefault()}
      onClose={onClose}
    >
      <form
        onSubmit={(event) => {
          event.preventDefault();
          onSubmit?.();
        }}
      >
        <header>
          <h2 id={heading}>{title}</h2>
          <button type="button" className="icon" aria-label={t("common.dismiss")} onClick={dismiss}>
            <X />
          </button>
        </header>
        <div className="stack">{children}</div>
        <footer>
          <button type="button" onClick={dismiss}>
            {t(actions ? "common.cancel" : "common.dismiss")}
          </button>
          {actions}
        </footer>
      </form>
    </dialog>
  );
}
