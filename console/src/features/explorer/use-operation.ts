import type { DocumentNode } from 'graphql';
import { useEffect, useState } from 'react';
import { OperationResult, useClient, useSubscription } from 'urql';
import { messageOf } from '../../api/errors';

export interface Operation {
  document: DocumentNode;
  kind: 'query' | 'mutation' | 'subscription';
  variables: object;
}

function printed({ data, error }: Pick<OperationResult, 'data' | 'error'>): string {
  if (error?.graphQLErrors.length === 0) return messageOf(error);
  return JSON.stringify({ data, errors: error?.graphQLErrors }, null, 2);
}

/** Runs one operation at a time. A subscription shows its latest event until it is stopped. */
export function useOperation(): { answer?: string; running: boolean; start(operation: Operation): void; stop(): void } {
  const client = useClient();
  const [current, setCurrent] = useState<Operation>();
  const [answer, setAnswer] = useState<string>();

  const live = current?.kind === 'subscription' ? current : undefined;
  // The hook wants a document even while it is paused.
  const [{ data, error }] = useSubscription({
    query: live?.document ?? 'subscription { __typename }',
    variables: live?.variables,
    pause: !live,
  });
  useEffect(() => {
    if (data || error) setAnswer(printed({ data, error }));
  }, [data, error]);

  function start(operation: Operation): void {
    const { kind, document, variables } = operation;
    setAnswer(undefined);
    setCurrent(operation);
    if (kind === 'subscription') return;
    void client[kind](document, variables)
      .toPromise()
      .then((result) => {
        setAnswer(printed(result));
        setCurrent((running) => (running === operation ? undefined : running));
      });
  }

  return { answer, running: current !== undefined, start, stop: () => setCurrent(undefined) };
}
