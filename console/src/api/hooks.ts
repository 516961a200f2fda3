import { useEffect, useMemo, useRef, useState } from 'react';
import { CombinedError, OperationResult, TypedDocumentNode, useClient, useQuery, useSubscription } from 'urql';
import { createStore, useStore } from '../lib/store';

const RESUBSCRIBE_MS = 3000;

/** Counts changes made from this tab. Every query on the page runs again when it grows. */
const changes = createStore(0);
export const announceChange = (): void => changes.set(changes.get() + 1);

export interface Loading<Data> {
  /** While `outdated`, this is the answer to the previous variables. */
  data: Data | undefined;
  error: CombinedError | undefined;
  outdated: boolean;
  /** A newer answer is on its way. */
  refreshing: boolean;
  reload(): void;
}

interface DataOptions {
  pause?: boolean;
  pollMs?: number;
}

export function useData<Data, Variables extends object>(
  query: TypedDocumentNode<Data, Variables>,
  variables: Variables,
  { pause = false, pollMs }: DataOptions = {},
): Loading<Data> {
  const revision = useStore(changes);
  // A new context makes urql drop a request in flight, whose answer may be from before the change.
  const context = useMemo(() => ({ revision }), [revision]);
  const [{ data, error, fetching, stale, operation }, reload] = useQuery({ query, variables, pause, context });
  const refreshing = fetching || stale;

  useEffect(() => {
    if (pollMs === undefined || pause || refreshing) return undefined;
    const timer = setInterval(() => document.hidden || reload(), pollMs);
    return () => clearInterval(timer);
  }, [pollMs, pause, refreshing, reload]);

  // A refresh that fails leaves the last answer on the page, beside the error.
  const wanted = JSON.stringify(variables);
  const last = useRef<{ variables: string; data: Data }>();
  const answered = JSON.stringify(operation?.variables ?? {});
  if (data != null) last.current = { variables: answered, data };
  else if (error?.graphQLErrors.length || last.current?.variables !== answered) last.current = undefined;

  const outdated = fetching && answered !== wanted;
  return {
    data: pause ? undefined : last.current?.data,
    error: pause || outdated ? undefined : error,
    outdated,
    refreshing,
    reload: () => reload(),
  };
}

/** The latest event. The socket reconnects by itself; this also subscribes again when the server ends with an error. */
export function useLive<Data, Variables extends object>(
  query: TypedDocumentNode<Data, Variables>,
  variables: Variables,
  pause = false,
): Data | undefined {
  const [{ data, error }, subscribe] = useSubscription<Data, Data, Variables>({ query, variables, pause });
  useEffect(() => {
    const timer = error && !pause ? setTimeout(subscribe, RESUBSCRIBE_MS) : undefined;
    return () => clearTimeout(timer);
  }, [error, pause, subscribe]);
  return pause || error ? undefined : data ?? undefined;
}

type Request = <Data, Variables extends object>(
  document: TypedDocumentNode<Data, Variables>,
  variables: Variables,
) => Promise<Data>;

function dataOf<Data>({ data, error }: OperationResult<Data, object>): Data {
  if (error) throw error;
  return data as Data;
}

/** One-off requests, which reject when the server refuses. */
export function useApi(): { query: Request; mutate: Request } {
  const client = useClient();
  return {
    query: (document, variables) => client.query(document, variables).toPromise().then(dataOf),
    mutate: (document, variables) =>
      client.mutation(document, variables).toPromise().then(dataOf).finally(announceChange),
  };
}

export interface Task {
  busy: boolean;
  error: unknown;
  run(work: () => unknown): Promise<void>;
}

export function useTask(): Task {
  const [state, setState] = useState<Omit<Task, 'run'>>({ busy: false, error: undefined });
  async function run(work: () => unknown): Promise<void> {
    setState({ busy: true, error: undefined });
    try {
      await work();
      setState({ busy: false, error: undefined });
    } catch (error) {
      setState({ busy: false, error });
    }
  }
  return { ...state, run };
}
