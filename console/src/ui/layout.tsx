import { Fragment, ReactNode, useEffect } from 'react';
import { Link } from 'react-router-dom';
import { LinkButton } from './button';

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Tidings`;
  }, [title]);
}

export function Brand(): JSX.Element {
  return (
    <span className="brand">
      <img src="/logo.svg" alt="" width={26} height={26} />
      Tidings
    </span>
  );
}

interface PageProps {
  title: string;
  badge?: ReactNode;
  summary?: ReactNode;
  parent?: [label: string, to: string];
  actions?: ReactNode;
  children?: ReactNode;
}

export function Page({ title, badge, summary, parent, actions, children }: PageProps): JSX.Element {
  useTitle(title);
  return (
    <div className="stack loose">
      <div className="page-head">
        <div>
          {parent && (
            <Link className="parent" to={parent[1]}>
              ‹ {parent[0]}
            </Link>
          )}
          <div className="row">
            <h1>{title}</h1>
            {badge}
          </div>
          {summary && <p className="muted">{summary}</p>}
        </div>
        <div className="row">{actions}</div>
      </div>
      {children}
    </div>
  );
}

export function Missing({ title, children }: { title: string; children: ReactNode }): JSX.Element {
  return (
    <Page title={title} summary={children}>
      <div>
        <LinkButton to="/">Go to the start</LinkButton>
      </div>
    </Page>
  );
}

interface CardProps {
  title?: string;
  actions?: ReactNode;
  /** Lets a table reach the card's edges. */
  flush?: boolean;
  children: ReactNode;
}

export function Card({ title, actions, flush, children }: CardProps): JSX.Element {
  return (
    <section className="card" aria-label={title}>
      {title && (
        <div className="card-head">
          <h2>{title}</h2>
          <div className="row">{actions}</div>
        </div>
      )}
      <div className={flush ? 'flush' : 'card-body stack'}>{children}</div>
    </section>
  );
}

export function Stat({ label, value, note }: { label: string; value: ReactNode; note?: ReactNode }): JSX.Element {
  return (
    <div className="card stat" role="group" aria-label={label}>
      <span className="muted">{label}</span>
      <strong>{value}</strong>
      <small>{note}</small>
    </div>
  );
}

/** Labelled values. Those that are absent are left out. */
export function Facts({ facts }: { facts: [label: string, value: ReactNode][] }): JSX.Element {
  return (
    <dl className="facts">
      {facts
        .filter(([, value]) => value != null && value !== false && value !== '')
        .map(([label, value], index) => (
          <Fragment key={index}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
    </dl>
  );
}

interface TabsProps<Value> {
  label: string;
  tabs: [value: Value, label: ReactNode][];
  value: Value;
  onChange(value: Value): void;
}

export function Tabs<Value extends string | number>({ label, tabs, value, onChange }: TabsProps<Value>): JSX.Element {
  return (
    <div className="tabs" role="group" aria-label={label}>
      {tabs.map(([tab, text]) => (
        <button key={tab} type="button" aria-pressed={tab === value} onClick={() => onChange(tab)}>
          {text}
        </button>
      ))}
    </div>
  );
}
