import { Arg, Ctx, FieldResolver, ID, Mutation, Resolver, Root } from 'type-graphql';
import { registerDevice, unregisterDevice } from '../../commands/devices';
import { setDailyDigest, setPreference, setQuietHours, setRegion } from '../../commands/recipients';
import { Consent as StoredConsent, preferenceMatrix } from '../../domain/consent';
import { devicesOf, RecipientView } from '../../projections/recipients/queries';
import { Service } from '../../projections/service';
import { Needs, ownRecipientId } from '../access/guard';
import { Context } from '../context';
import { Consent, EffectivePreference, EvidenceInput, QuietHoursInput } from '../types/consent';
import { Channel, Platform } from '../types/enums';
import { Recipient } from '../types/recipients';
import { recipientOf, suppressionsOf } from './loaders';

export interface ConsentView extends StoredConsent {
  /** Absent for consent as it stood in the past, to which today's suppressions do not apply. */
  recipient?: RecipientView;
}

async function suppressedChannels(service: Service, recipient: RecipientView): Promise<Channel[]> {
  const [suppressions, devices] = await Promise.all([
    suppressionsOf(service, recipient),
    devicesOf(service, recipient.id),
  ]);
  const hasLiveDevice = devices.some(({ suppressedFor }) => suppressedFor === null);
  return suppressions.map(({ channel }) => channel).filter((channel) => channel !== 'PUSH' || !hasLiveDevice);
}

@Resolver(() => Consent)
export class ConsentResolver {
  @FieldResolver(() => [EffectivePreference], {
    description: 'What the choices come to, for each category and channel.',
  })
  async matrix(@Ctx() { service }: Context, @Root() consent: ConsentView): Promise<EffectivePreference[]> {
    const [{ categories }, suppressed] = await Promise.all([
      service.catalog(),
      consent.recipient && suppressedChannels(service, consent.recipient),
    ]);
    return preferenceMatrix(consent, categories.values(), suppressed);
  }
}

/** What recipients may change for themselves with a token. */
@Resolver()
export class PreferenceResolver {
  @Needs('manageRecipients', ownRecipientId)
  @Mutation(() => Recipient, {
    description:
      'No category means all categories, no channel all channels. Each scope is stored alone; any matching opt-out wins.',
  })
  async setPreference(
    @Ctx() { service, caller }: Context,
    @Arg('recipientId', () => ID) id: string,
    @Arg('category', () => ID, { nullable: true }) category: string | null | undefined,
    @Arg('channel', () => Channel, { nullable: true }) channel: Channel | null | undefined,
    @Arg('enabled', () => Boolean) enabled: boolean,
    @Arg('evidence', () => EvidenceInput, { nullable: true }) evidence?: EvidenceInput | null,
  ): Promise<Recipient> {
    await setPreference(
      service,
      id,
      { category: category ?? null, channel: channel ?? null, enabled },
      evidence,
      caller,
    );
    return recipientOf(service, id);
  }

  @Needs('manageRecipients', ownRecipientId)
  @Mutation(() => Recipient)
  async setQuietHours(
    @Ctx() { service, caller }: Context,
    @Arg('recipientId', () => ID) id: string,
    @Arg('window', () => QuietHoursInput, { nullable: true }) window?: QuietHoursInput | null,
  ): Promise<Recipient> {
    await setQuietHours(service, id, window ?? null, caller);
    return recipientOf(service, id);
  }

  @Needs('manageRecipients', ownRecipientId)
  @Mutation(() => Recipient, {
    description: "Gathers a category into one digest a day, at 09:00 in the recipient's zone.",
  })
  async setDailyDigest(
    @Ctx() { service, caller }: Context,
    @Arg('recipientId', () => ID) id: string,
    @Arg('category', () => ID) category: string,
    @Arg('enabled', () => Boolean) enabled: boolean,
  ): Promise<Recipient> {
    await setDailyDigest(service, id, category, enabled, caller);
    return recipientOf(service, id);
  }

  @Needs('manageRecipients', ownRecipientId)
  @Mutation(() => Recipient, { description: 'Omitted fields stay, null clears.' })
  async setRegion(
    @Ctx() { service, caller }: Context,
    @Arg('recipientId', () => ID) id: string,
    @Arg('timeZone', () => String, { nullable: true }) timeZone?: string | null,
    @Arg('locale', () => String, { nullable: true }) locale?: string | null,
  ): Promise<Recipient> {
    await setRegion(service, id, { timeZone, locale }, caller);
    return recipientOf(service, id);
  }

  @Needs('manageRecipients', ownRecipientId)
  @Mutation(() => Recipient, { description: 'A token has one owner: registering it takes it from the last.' })
  async registerDevice(
    @Ctx() { service, caller }: Context,
    @Arg('recipientId', () => ID) id: string,
    @Arg('platform', () => Platform) platform: Platform,
    @Arg('token', () => String) token: string,
  ): Promise<Recipient> {
    await registerDevice(service, id, platform, token, caller);
    return recipientOf(service, id);
  }

  @Needs('manageRecipients', ownRecipientId)
  @Mutation(() => Recipient)
  async unregisterDevice(
    @Ctx() { service, caller }: Context,
    @Arg('recipientId', () => ID) id: string,
    @Arg('token', () => String) token: string,
  ): Promise<Recipient> {
    await unregisterDevice(service, id, token, caller);
    return recipientOf(service, id);
  }
}
