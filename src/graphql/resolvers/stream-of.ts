import { Service } from '../../projections/service';
import { Context } from '../context';

type Args = Record<string, string>;

/** graphql-js waits for the promise of a stream, which type-graphql's types do not allow for. */
export function streamOf(
  open: (service: Service, args: Args) => Promise<AsyncIterator<unknown> | undefined>,
): (root: unknown, args: Args, context: Context) => AsyncIterator<unknown> {
  return (_root, args, { service }) => open(service, args) as unknown as AsyncIterator<unknown>;
}
