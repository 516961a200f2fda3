import { FormEvent, ReactNode, useEffect, useId, useRef, useState } from 'react';
import { createPortal } from 'react-dom';
import { useTask } from '../api/hooks';
import { Button, Look, RemoveButton } from './button';
import { ErrorNotice } from './states';

export interface Closable {
  onClose(): void;
}

interface DialogProps extends Closable {
  title: string;
  wide?: boolean;
  children: ReactNode;
}

export function Dialog({ title, wide, onClose, children }: DialogProps): JSX.Element {
  const element = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    element.current?.showModal();
    return () => opener?.focus();
  }, []);
  // The close button comes last so that focus starts on the first field.
  return createPortal(
    <dialog ref={element} className={wide ? 'wide' : undefined} aria-labelledby={titleId} onClose={onClose}>
      <h2 id={titleId}>{title}</h2>
      {children}
      <RemoveButton label="Close" onClick={onClose} />
    </dialog>,
    document.body,
  );
}

interface FormDialogProps extends DialogProps {
  submitLabel: string;
  danger?: boolean;
  disabled?: boolean;
  /** The dialog closes when this resolves, and shows the error when it rejects. */
  onSubmit(): Promise<unknown>;
}

export function FormDialog({
  submitLabel,
  danger,
  disabled,
  onSubmit,
  children,
  ...dialog
}: FormDialogProps): JSX.Element {
  const { busy, error, run } = useTask();
  function submit(event: FormEvent): void {
    event.preventDefault();
    // React passes a portal's events on to any form that the dialog was opened from.
    event.stopPropagation();
    if (!busy) void run(() => onSubmit().then(dialog.onClose));
  }
  return (
    <Dialog {...dialog}>
      <form className="stack" onSubmit={submit}>
        {children}
        <ErrorNotice error={error} />
        <div className="row end">
          <Button onClick={dialog.onClose}>Back</Button>
          <Button type="submit" kind={danger ? 'danger' : 'primary'} disabled={disabled} aria-busy={busy}>
            {submitLabel}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}

interface DialogButtonProps extends Look {
  label: string;
  /** For screen readers, where every row has a button of the same label. */
  subject?: string;
  disabled?: boolean;
  children(close: () => void): ReactNode;
}

export function DialogButton({ label, subject, children, ...button }: DialogButtonProps): JSX.Element {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button
        {...button}
        aria-haspopup="dialog"
        aria-label={subject && `${label} ${subject}`}
        onClick={() => setOpen(true)}
      >
        {label}
      </Button>
      {open && children(() => setOpen(false))}
    </>
  );
}

interface ConfirmProps extends Omit<DialogButtonProps, 'children'> {
  question: string;
  danger?: boolean;
  onConfirm(): Promise<unknown>;
  /** What will follow. */
  children: ReactNode;
}

export function ConfirmButton({ question, danger, onConfirm, children, ...button }: ConfirmProps): JSX.Element {
  return (
    <DialogButton {...button}>
      {(close) => (
        <FormDialog title={question} submitLabel={button.label} danger={danger} onSubmit={onConfirm} onClose={close}>
          <p>{children}</p>
        </FormDialog>
      )}
    </DialogButton>
  );
}
