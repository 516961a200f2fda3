import { NO_CHOICES } from '../../domain/consent';
import { isPresent } from '../../platform/collections';
import { batched } from '../../projections/batched';
import { devicesOf, findRecipients, RecipientView } from '../../projections/recipients/queries';
import { Service } from '../../projections/service';
import { findSuppressions, Suppression } from '../../projections/suppressions';

const recipientRow = batched(findRecipients);
export const suppressionOf = batched(findSuppressions);

/** Someone who has only been sent something at an address has no row until they choose something. */
export async function recipientOf(service: Service, id: string): Promise<RecipientView> {
  const stored = await recipientRow(service, id);
  return (
    stored ?? { id, listed: false, attributes: {}, consent: NO_CHOICES, addressHashes: { EMAIL: null, SMS: null } }
  );
}

/** Of the recipient's present addresses and devices. */
export async function suppressionsOf(service: Service, { id, addressHashes }: RecipientView): Promise<Suppression[]> {
  const devices = await devicesOf(service, id);
  const hashes = [addressHashes.EMAIL, addressHashes.SMS, ...devices.map(({ hash }) => hash)].filter(isPresent);
  return (await Promise.all(hashes.map((hash) => suppressionOf(service, hash)))).filter(isPresent);
}
