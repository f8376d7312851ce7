// A modal form. It closes on Escape, on a click outside, and on any button that submits it.

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

interface Props {
  label: string;
  class?: string;
  onClose: () => void;
  onSubmit?: (data: FormData) => void;
  children: ComponentChildren;
}

export function Dialog({ label, class: name, onClose, onSubmit, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} class={name} aria-label={label} closedby="any" onClose={onClose}>
      <form method="dialog" onSubmit={(event) => onSubmit?.(new FormData(event.currentTarget))}>
        {children}
      </form>
    </dialog>
  );
}
