import { UpsertResult } from '../commands/execute';
import { upsertRecipients } from '../commands/recipients';
import { addSuppressions } from '../commands/suppressions';
import { optOut } from '../domain/recipient';
import { Authenticate, checkStillValid } from '../graphql/access/authenticate';
import { callerOf, forbidden, may } from '../graphql/access/permissions';
import { Service } from '../projections/service';
import { Route } from './respond';

export function uploadRoute(service: Service, authenticate: Authenticate): Route {
  return async (request, response) => {
    const principal = await authenticate(request.headers.authorization);
    if (!may(principal, 'importRecipients')) throw forbidden(principal, 'import recipients');
    const caller = callerOf(principal);
    const [{ handleImport }, { categories }] = await Promise.all([import('./import/route'), service.catalog()]);
    const whileValid = (write: () => Promise<UpsertResult>): Promise<UpsertResult> =>
      checkStillValid(principal).then(write);
    await handleImport(request, response, {
      upsert: (rows, dryRun) => whileValid(() => upsertRecipients(service, rows, caller, { dryRun })),
      optOut: (rows, dryRun) => whileValid(() => upsertRecipients(service, rows, caller, { dryRun, change: optOut })),
      suppress: (rows, dryRun) => whileValid(() => addSuppressions(service, rows, caller, { dryRun })),
      categoryIds: [...categories.keys()],
    });
  };
}
