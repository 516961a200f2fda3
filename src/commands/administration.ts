import { createHash, randomBytes } from 'node:crypto';
import {
  Category,
  CategoryEvent,
  CategoryInput,
  categoryStream,
  evolveCategory,
  saveCategory as decideCategory,
} from '../domain/category';
import { checkId, checkPositive, checkText } from '../domain/checks';
import * as operations from '../domain/operations';
import { Refusal } from '../domain/refusal';
import { Lane, Role } from '../domain/vocabulary';
import { randomId } from '../platform/random';
import { catalog } from '../projections/catalog/projection';
import { ApiKey, listApiKeys } from '../projections/catalog/queries';
import { Service } from '../projections/service';
import { Caller } from './caller';
import { execute, fold, shown } from './execute';

export const API_KEY_PREFIX = 'tdk_';

/** A key has 192 random bits, so a quick hash is as safe as a slow one. */
export function apiKeyHash(secret: string): string {
  return createHash('sha256').update(secret).digest('base64url');
}

export async function createApiKey(
  service: Service,
  input: { name: string; role: Role; ratePerSecond?: number | null },
  { actor }: Caller,
): Promise<{ id: string; secret: string }> {
  const [id, secret] = [randomId(8), API_KEY_PREFIX + randomBytes(24).toString('base64url')];
  const ratePerSecond = input.ratePerSecond == null ? undefined : checkPositive(input.ratePerSecond, 'ratePerSecond');
  const event = {
    type: 'ApiKeyCreated',
    keyId: id,
    name: checkId(input.name, 'name'),
    role: input.role,
    hash: apiKeyHash(secret),
    ratePerSecond,
  } as const;
  await shown(
    service,
    catalog,
    await execute(service, { stream: operations.apiKeyStream(id), actor, decide: () => [event] }),
  );
  return { id, secret };
}

export async function revokeApiKey(service: Service, id: string, { actor }: Caller): Promise<ApiKey> {
  const position = await execute<operations.ApiKeyEvent>(service, {
    stream: operations.apiKeyStream(checkId(id, 'id')),
    actor,
    decide: (past) => operations.revokeApiKey(fold(past, operations.evolveApiKey, 'UNKNOWN'), id),
  });
  await shown(service, catalog, position);
  return (await listApiKeys(service)).find((key) => key.id === id) as ApiKey;
}

export async function saveCategory(service: Service, input: CategoryInput, { actor }: Caller): Promise<Category> {
  const position = await execute<CategoryEvent>(service, {
    stream: categoryStream(checkId(input.id, 'input.id')),
    actor,
    decide: (past) => decideCategory(fold<Category | undefined, CategoryEvent>(past, evolveCategory, undefined), input),
  });
  await shown(service, catalog, position);
  return (await service.catalog()).categories.get(input.id) as Category;
}

async function setHolds(
  service: Service,
  subjects: string[],
  held: boolean,
  given: string | null | undefined,
  actor: string,
): Promise<void> {
  const reason = given == null ? undefined : checkText(given, 'reason');
  const setting = subjects.map((subject) =>
    execute<operations.HoldEvent>(service, {
      stream: operations.holdStream(subject),
      actor,
      decide: (past) => operations.setHold(past[past.length - 1]?.event.type === 'Held', subject, held, reason),
    }),
  );
  await shown(service, catalog, ...(await Promise.all(setting)));
}

export function setLanesPaused(
  service: Service,
  lanes: readonly Lane[],
  paused: boolean,
  reason: string | null | undefined,
  { actor }: Caller,
): Promise<void> {
  return setHolds(service, lanes.map(operations.laneHold), paused, reason, actor);
}

export function setProviderEnabled(
  service: Service,
  name: string,
  enabled: boolean,
  reason: string | null | undefined,
  { actor }: Caller,
): Promise<void> {
  if (!service.setup.providers.some((provider) => provider.name === name))
    throw new Refusal('UNKNOWN_PROVIDER', `name "${name}" names no provider.`);
  return setHolds(service, [operations.providerHold(name)], !enabled, reason, actor);
}
