import {
  buildClientSchema,
  getIntrospectionQuery,
  getOperationAST,
  GraphQLError,
  GraphQLSchema,
  IntrospectionQuery,
  parse,
  validate,
} from 'graphql';
import { KeyboardEvent, useMemo, useState } from 'react';
import { TypedDocumentNode } from 'urql';
import { useData } from '../../api/hooks';
import { useDraftForm } from '../../lib/use-form';
import { parseObject } from '../../lib/values';
import { Button } from '../../ui/button';
import { CodeField, LineProblem } from '../../ui/code-field';
import { FormDialog } from '../../ui/dialog';
import { Card, Page } from '../../ui/layout';
import { Loaded } from '../../ui/states';
import { FIRST_QUERY } from './examples';
import { SchemaDocs } from './schema-docs';
import { Operation, useOperation } from './use-operation';

const INTROSPECTION = parse(getIntrospectionQuery()) as TypedDocumentNode<IntrospectionQuery, object>;

interface Reading {
  operation?: Operation;
  queryProblems: LineProblem[];
  variableProblems: LineProblem[];
}

function read(schema: GraphQLSchema, query: string, variablesText: string): Reading {
  const located = ({ message, locations }: GraphQLError): LineProblem => ({ message, line: locations?.[0]?.line });
  try {
    const document = parse(query);
    const kind = getOperationAST(document)?.operation;
    const queryProblems = kind
      ? validate(schema, document).map(located)
      : [{ message: 'Write exactly one operation.' }];
    const variables = parseObject(variablesText, 'This');
    return {
      operation: kind && queryProblems.length === 0 ? { document, kind, variables } : undefined,
      queryProblems,
      variableProblems: [],
    };
  } catch (error) {
    if (error instanceof GraphQLError) return { queryProblems: [located(error)], variableProblems: [] };
    return { queryProblems: [], variableProblems: [{ message: (error as Error).message }] };
  }
}

function Explorer({ introspection }: { introspection: IntrospectionQuery }): JSX.Element {
  const schema = useMemo(() => buildClientSchema(introspection), [introspection]);
  const { values, bind, set } = useDraftForm('explorer', { query: FIRST_QUERY, variables: '' });
  const { operation, queryProblems, variableProblems } = useMemo(
    () => read(schema, values.query, values.variables),
    [schema, values.query, values.variables],
  );
  const { answer, running, start, stop } = useOperation();
  const [unconfirmed, setUnconfirmed] = useState<Operation>();

  function run(): void {
    if (operation) (operation.kind === 'mutation' ? setUnconfirmed : start)(operation);
  }

  function runOnShortcut(event: KeyboardEvent): void {
    if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) run();
  }

  return (
    <div className="columns">
      <div className="stack loose" onKeyDown={runOnShortcut}>
        <Card
          title="Request"
          actions={
            running ? (
              <Button small onClick={stop}>
                Stop
              </Button>
            ) : (
              <Button small kind="primary" title="Ctrl+Enter" disabled={!operation} onClick={run}>
                Run
              </Button>
            )
          }
        >
          <CodeField label="Operation" rows={6} problems={queryProblems} {...bind('query')} />
          <CodeField label="Variables" rows={2} placeholder="{}" problems={variableProblems} {...bind('variables')} />
        </Card>
        <Card title="Answer">
          {answer ? (
            <pre tabIndex={0}>{answer}</pre>
          ) : (
            <p className="muted">{running ? 'Waiting…' : 'Run an operation to see its answer.'}</p>
          )}
        </Card>
      </div>
      <SchemaDocs schema={schema} onExample={set} />
      {unconfirmed && (
        <FormDialog
          title="Run this mutation?"
          submitLabel="Run it"
          onSubmit={async () => start(unconfirmed)}
          onClose={() => setUnconfirmed(undefined)}
        >
          <p>It acts on this server&apos;s real data, with your key.</p>
        </FormDialog>
      )}
    </div>
  );
}

export default function ExplorerPage(): JSX.Element {
  const result = useData(INTROSPECTION, {});
  return (
    <Page
      title="API explorer"
      summary={
        <>
          Try the GraphQL API at <code>{location.origin}/graphql</code> with the key you signed in with.
        </>
      }
    >
      <Loaded result={result}>{(introspection) => <Explorer introspection={introspection} />}</Loaded>
    </Page>
  );
}
