import { CombinedError } from 'urql';

export function hasCode(error: CombinedError | undefined, code: string): boolean {
  return error?.graphQLErrors.some(({ extensions }) => extensions?.code === code) ?? false;
}

export function messageOf(error: unknown): string {
  if (!(error instanceof CombinedError)) return error instanceof Error ? error.message : String(error);
  if (error.graphQLErrors.length === 0) return 'The server could not be reached.';
  return [...new Set(error.graphQLErrors.map(({ message }) => message))].join('\n');
}
