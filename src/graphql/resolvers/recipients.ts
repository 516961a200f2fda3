import { Arg, Args, Ctx, FieldResolver, ID, Mutation, Query, Resolver, Root } from 'type-graphql';
import { eraseRecipient, upsertRecipients } from '../../commands/recipients';
import { deliveries } from '../../projections/deliveries/projection';
import { Connection } from '../../projections/paging';
import { devicesOf, listRecipients, recipientIdsByAddress, RecipientView } from '../../projections/recipients/queries';
import { Needs, ownId, ownRecord } from '../access/guard';
import { Context } from '../context';
import { RejectsItemsAlone } from '../execution/arguments';
import { Costs } from '../execution/cost';
import { Consent } from '../types/consent';
import { Notification, NotificationConnection } from '../types/notifications';
import { Page } from '../types/paging';
import { Device, Recipient, RecipientConnection, RecipientInput } from '../types/recipients';
import { UpsertResult } from '../types/results';
import { Suppression } from '../types/suppressions';
import { ConsentView } from './consent';
import { recipientOf, suppressionsOf } from './loaders';
import { currentNotifications } from './notifications';

@Resolver()
export class RecipientResolver {
  @Needs('readRecipients', ownId)
  @Query(() => Recipient, { nullable: true })
  async recipient(@Ctx() { service, principal }: Context, @Arg('id', () => ID) id: string): Promise<Recipient | null> {
    const recipient = await recipientOf(service, id);
    return recipient.listed || principal.recipientId === id ? recipient : null;
  }

  @Needs('readRecipients')
  @Query(() => RecipientConnection, {
    description: 'By id. `search` is the start of an id, or a whole present or past address.',
  })
  recipients(
    @Ctx() { service }: Context,
    @Arg('search', () => String, { nullable: true }) search: string | null | undefined,
    @Args(() => Page) page: Page,
  ): Promise<Connection<Recipient>> {
    return listRecipients(service, search, page);
  }

  @Needs('readRecipients')
  @Query(() => [ID], { description: 'The ids of everyone who has or had this address.' })
  async recipientIdsByAddress(
    @Ctx() { service }: Context,
    @Arg('address', () => String) address: string,
  ): Promise<string[]> {
    await service.caughtUp(deliveries);
    return recipientIdsByAddress(service, address);
  }

  @Needs('manageRecipients')
  @RejectsItemsAlone()
  @Costs(5000)
  @Mutation(() => UpsertResult, {
    description: 'Up to 1,000. Omitted fields and attributes stay, null clears, and nobody is ever opted back in.',
  })
  upsertRecipients(
    @Ctx() { service, caller }: Context,
    @Arg('input', () => [RecipientInput]) input: RecipientInput[],
  ): Promise<UpsertResult> {
    return upsertRecipients(service, input, caller);
  }

  @Needs('administer')
  @Mutation(() => Boolean)
  eraseRecipient(@Ctx() { service, caller }: Context, @Arg('id', () => ID) id: string): Promise<boolean> {
    return eraseRecipient(service, id, caller);
  }
}

@Resolver(() => Recipient)
export class RecipientFieldResolver {
  @Needs('readRecipients', ownRecord)
  @FieldResolver(() => Consent)
  consent(@Root() recipient: RecipientView): ConsentView {
    return { ...recipient.consent, recipient };
  }

  @Needs('readRecipients', ownRecord)
  @FieldResolver(() => [Device], { description: 'Without those that are suppressed.' })
  async devices(@Ctx() { service }: Context, @Root() { id }: RecipientView): Promise<Device[]> {
    return (await devicesOf(service, id)).filter(({ suppressedFor }) => suppressedFor === null);
  }

  @FieldResolver(() => [Suppression])
  suppressions(@Ctx() { service }: Context, @Root() recipient: RecipientView): Promise<Suppression[]> {
    return suppressionsOf(service, recipient);
  }

  @Needs('readNotifications')
  @Costs(100)
  @FieldResolver(() => NotificationConnection, { description: 'Newest first.' })
  notifications(
    @Ctx() { service }: Context,
    @Root() { id }: RecipientView,
    @Args(() => Page) page: Page,
  ): Promise<Connection<Notification>> {
    return currentNotifications(service, { recipientId: id }, page);
  }
}
