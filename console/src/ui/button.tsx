import type { ButtonHTMLAttributes, ReactNode } from 'react';
import { Link } from 'react-router-dom';
import { messageOf } from '../api/errors';
import { useTask } from '../api/hooks';
import { Icon } from './icon';
import { toast } from './toasts';

export interface Look {
  kind?: 'primary' | 'danger' | 'plain';
  small?: boolean;
}

type ButtonProps = Look & ButtonHTMLAttributes<HTMLButtonElement>;

const classOf = ({ kind = 'plain', small }: Look): string => `button ${kind}${small ? ' small' : ''}`;

export function Button({ kind, small, ...rest }: ButtonProps): JSX.Element {
  return <button type="button" className={classOf({ kind, small })} {...rest} />;
}

export function LinkButton({ to, children, ...look }: Look & { to: string; children: ReactNode }): JSX.Element {
  return (
    <Link className={classOf(look)} to={to}>
      {children}
    </Link>
  );
}

export function RemoveButton({ label, onClick }: { label: string; onClick(): void }): JSX.Element {
  return (
    <button type="button" className="button icon-only" aria-label={label} title={label} onClick={onClick}>
      <Icon name="close" />
    </button>
  );
}

/** Acts at once, without asking. A refusal shows as a toast. */
export function ActionButton({ action, ...rest }: ButtonProps & { action(): Promise<unknown> }): JSX.Element {
  const { busy, run } = useTask();
  const act = (): Promise<void> => run(() => action().catch((error) => toast(messageOf(error), 'bad')));
  return <Button {...rest} aria-busy={busy} onClick={busy ? undefined : act} />;
}
