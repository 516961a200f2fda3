import { normaliseAddress } from '../domain/address';
import { LIMITS } from '../domain/limits';
import { RecipientEvent } from '../domain/recipient';
import { Platform } from '../domain/vocabulary';
import { batched } from '../projections/batched';
import { devicesOf, findDeviceOwners } from '../projections/recipients/queries';
import { Service } from '../projections/service';
import { suppressions } from '../projections/suppressions';
import { Caller } from './caller';
import { changeKnownRecipient, changeRecipient } from './recipients';

const deviceOwner = batched(findDeviceOwners);

export async function registerDevice(
  service: Service,
  id: string,
  platform: Platform,
  given: string,
  { actor }: Caller,
): Promise<void> {
  const token = normaliseAddress('PUSH', given, 'token');
  const device = service.keyring.addressHash('PUSH', token);
  const [owner, own] = await Promise.all([deviceOwner(service, device), devicesOf(service, id)]);
  const unchanged = own.some(
    (known) => known.hash === device && known.platform === platform && known.suppressedFor === null,
  );
  const others = own.filter(({ hash }) => hash !== device);
  const deadThenOldest = others.sort((a, b) => Number(a.suppressedFor === null) - Number(b.suppressedFor === null));
  const events: RecipientEvent[] = deadThenOldest
    .slice(0, Math.max(0, others.length + 1 - LIMITS.devicesPerRecipient))
    .map(({ hash }) => ({ type: 'DeviceUnregistered', device: hash, reason: 'TOO_MANY_DEVICES' }));
  events.push({ type: 'DeviceRegistered', device, personal: { platform, token } });

  await changeKnownRecipient(service, { id, actor, decide: () => (unchanged ? [] : events) });
  await service.caughtUp(suppressions);
  if (owner === undefined || owner === id) return;
  // The read model has moved the token already. This is for the last owner's history, which must not name the new one.
  const decide = (): RecipientEvent[] => [{ type: 'DeviceUnregistered', device, reason: 'TAKEN_OVER' }];
  await changeRecipient(service, { id: owner, actor: 'system:devices', decide });
}

export async function unregisterDevice(service: Service, id: string, given: string, { actor }: Caller): Promise<void> {
  const device = service.keyring.addressHash('PUSH', normaliseAddress('PUSH', given, 'token'));
  const owned = (await deviceOwner(service, device)) === id;
  await changeKnownRecipient(service, {
    id,
    actor,
    decide: () => (owned ? [{ type: 'DeviceUnregistered', device, reason: 'REMOVED' }] : []),
  });
}
