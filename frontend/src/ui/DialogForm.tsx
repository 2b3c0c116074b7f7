import { type ReactNode, useEffect, useId, useRef, useState } from "react";

import { useAction } from "../api/actions";
import { ActionButton } from "./ActionButton";
import { Refusal } from "./Refusal";

interface DialogFormProps {
  /** The text of the button that opens it. */
  opener: string;
  title: string;
  submit: string;
  action: (form: FormData) => Promise<unknown>;
  children: ReactNode;
}

export function DialogForm({ opener, title, submit, action, children }: DialogFormProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const [open, setOpen] = useState(false);
  const heading = useId();
  const write = useAction(action);
  const close = () => dialog.current?.close();
  useEffect(() => {
    if (open) dialog.current?.showModal();
  }, [open]);
  return (
    <>
      <ActionButton aria-label={title} onClick={() => setOpen(true)}>
        {opener}
      </ActionButton>
      {open && (
        <dialog ref={dialog} aria-labelledby={heading} onClose={() => setOpen(false)}>
          <form
            className="stack"
            onSubmit={(event) => {
              event.preventDefault();
              write.mutate(new FormData(event.currentTarget), { onSuccess: close });
            }}
          >
            <h2 id={heading}>{title}</h2>
            {children}
            <Refusal error={write.error} />
            <div className="row">
              <ActionButton className="primary" disabled={write.isPending}>
                {submit}
              </ActionButton>
              <ActionButton onClick={close}>Cancel</ActionButton>
            </div>
          </form>
        </dialog>
      )}
    </>
  );
}
