import { Arg, Args, Ctx, FieldResolver, ID, Int, Mutation, Query, Resolver, Root } from 'type-graphql';
import { cancelNotification } from '../../commands/cancel';
import { sendNotification, sendNotifications } from '../../commands/send';
import * as queries from '../../projections/deliveries/notifications';
import { deliveries } from '../../projections/deliveries/projection';
import { sentMessage } from '../../projections/history/sent-message';
import { Connection, Paging } from '../../projections/paging';
import { Service } from '../../projections/service';
import { Needs } from '../access/guard';
import { Context } from '../context';
import { RejectsItemsAlone } from '../execution/arguments';
import { Costs } from '../execution/cost';
import {
  Notification,
  NotificationConnection,
  NotificationFilter,
  SendInput,
  SendReceipt,
  SendResult,
  SentMessage,
} from '../types/notifications';
import { Page } from '../types/paging';

/** Includes every send that was acknowledged before the call. */
export async function currentNotifications(
  service: Service,
  filter: queries.NotificationFilter,
  paging: Paging,
): Promise<Connection<Notification>> {
  await service.caughtUp(deliveries);
  return queries.listNotifications(service, filter, paging);
}

@Resolver(() => Notification)
export class NotificationResolver {
  @Needs('readNotifications')
  @Query(() => Notification, { nullable: true })
  notification(@Ctx() { service }: Context, @Arg('id', () => ID) id: string): Promise<Notification | undefined> {
    return queries.findNotification(service, id);
  }

  @Needs('readNotifications')
  @Query(() => NotificationConnection, { description: 'Newest first.' })
  notifications(
    @Ctx() { service }: Context,
    @Arg('filter', () => NotificationFilter, { nullable: true }) filter: NotificationFilter | null | undefined,
    @Args(() => Page) page: Page,
  ): Promise<Connection<Notification>> {
    return currentNotifications(service, filter ?? {}, page);
  }

  @Needs('readNotifications')
  @Query(() => NotificationConnection, { description: 'What the sandbox provider captured, newest first.' })
  sandboxOutbox(@Ctx() { service }: Context, @Args(() => Page) page: Page): Promise<Connection<Notification>> {
    const sentThrough = service.setup.providers.filter(({ type }) => type === 'sandbox').map(({ name }) => name);
    return currentNotifications(service, { sentThrough }, page);
  }

  @Costs(100)
  @FieldResolver(() => SentMessage, {
    nullable: true,
    description:
      "An attempt's message: by default the last, or counting from 1. Null before the first, and after erasure.",
  })
  message(
    @Ctx() { service }: Context,
    @Root() { id }: Notification,
    @Arg('attempt', () => Int, { nullable: true }) attempt?: number | null,
  ): Promise<SentMessage | undefined> {
    return sentMessage(service, id, attempt);
  }

  @Needs('send')
  @Mutation(() => SendReceipt, { description: 'Answers once the request is durable, without waiting for a provider.' })
  sendNotification(
    @Ctx() { service, caller }: Context,
    @Arg('input', () => SendInput) input: SendInput,
  ): Promise<SendReceipt> {
    return sendNotification(service, input, caller);
  }

  @Needs('send')
  @RejectsItemsAlone()
  @Costs(5000)
  @Mutation(() => [SendResult], { description: 'Up to 1,000; results in order, each accepted or refused alone.' })
  sendNotifications(
    @Ctx() { service, caller }: Context,
    @Arg('input', () => [SendInput]) input: SendInput[],
  ): Promise<SendResult[]> {
    return sendNotifications(service, input, caller);
  }

  @Needs('send')
  @Mutation(() => Notification)
  cancelNotification(@Ctx() { service, caller }: Context, @Arg('id', () => ID) id: string): Promise<Notification> {
    return cancelNotification(service, id, caller);
  }
}
