import { useLocation, useSearchParams } from 'react-router-dom';

/** State that is kept in the page's address, so that it survives a reload and can be shared. */
export interface Address {
  /** Empty when absent. */
  get(name: string): string;
  oneOf<Value extends string>(name: string, values: readonly Value[]): Value | undefined;
  /** Also returns to the first page, since a cursor belongs to the filter that it came from. */
  set(changes: Record<string, string>): void;
}

export function useAddress(): Address {
  const [parameters, setParameters] = useSearchParams();
  return {
    get: (name) => parameters.get(name) ?? '',
    oneOf: (name, values) => values.find((value) => value === parameters.get(name)),
    set(changes) {
      const next = { ...Object.fromEntries(new URLSearchParams(location.search)), after: '', ...changes };
      setParameters(
        Object.entries(next).filter(([, value]) => value !== ''),
        { replace: true },
      );
    },
  };
}

export interface Cursor {
  after: string | undefined;
  /** The cursors of the pages before this one, as far as this tab has seen them. The first page's is empty. */
  trail: string[];
  go(after: string, trail: string[]): void;
}

export function useCursor(): Cursor {
  const [parameters, setParameters] = useSearchParams();
  const state = useLocation().state as { trail?: string[] } | null;
  return {
    after: parameters.get('after') ?? undefined,
    trail: state?.trail ?? [],
    go(after, trail) {
      const others = [...parameters].filter(([name]) => name !== 'after');
      setParameters(after ? [...others, ['after', after]] : others, { state: { trail } });
      window.scrollTo(0, 0);
    },
  };
}
