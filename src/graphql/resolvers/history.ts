import { Arg, Args, Ctx, ID, Query, Resolver } from 'type-graphql';
import { Instant } from '../../domain/vocabulary';
import { HistoryEntry } from '../../projections/history/entries';
import { history } from '../../projections/history/history';
import { consentAt } from '../../projections/history/person';
import { verifyHistory } from '../../projections/history/verify';
import { Connection } from '../../projections/paging';
import { listStaffActions } from '../../projections/staff-actions';
import { Needs } from '../access/guard';
import { Context } from '../context';
import { Costs } from '../execution/cost';
import { Consent } from '../types/consent';
import { HistoryConnection, HistoryVerification } from '../types/history';
import { LongPage } from '../types/paging';
import { DateTime } from '../types/scalars';
import { ConsentView } from './consent';

@Resolver()
export class HistoryResolver {
  @Needs('audit')
  @Costs(1000)
  @Query(() => HistoryConnection, {
    description: 'All that happened to and about one recipient, oldest first, read from the event log.',
  })
  history(
    @Ctx() { service }: Context,
    @Arg('recipientId', () => ID) recipientId: string,
    @Args(() => LongPage) page: LongPage,
    @Arg('since', () => DateTime, { nullable: true }) since?: Instant | null,
    @Arg('until', () => DateTime, { nullable: true }) until?: Instant | null,
  ): Promise<Connection<HistoryEntry>> {
    return history(service, recipientId, { since, until }, page);
  }

  @Needs('audit')
  @Query(() => Consent, { description: "A person's consent as it stood at a time, read from the event log." })
  consentAt(
    @Ctx() { service }: Context,
    @Arg('recipientId', () => ID) recipientId: string,
    @Arg('at', () => DateTime) at: Instant,
  ): Promise<ConsentView> {
    return consentAt(service, recipientId, at);
  }

  @Needs('audit')
  @Costs(25_000)
  @Query(() => HistoryVerification, { description: 'Scans the whole log without the index, and compares.' })
  verifyHistory(
    @Ctx() { service }: Context,
    @Arg('recipientId', () => ID) recipientId: string,
  ): Promise<HistoryVerification> {
    return verifyHistory(service, recipientId);
  }

  @Needs('audit')
  @Query(() => HistoryConnection, {
    description: 'Templates, launches, keys, replays, erasures and emergency stops, newest first.',
  })
  staffActions(
    @Ctx() { service }: Context,
    @Arg('type', () => String, { nullable: true }) type: string | null | undefined,
    @Args(() => LongPage) page: LongPage,
  ): Promise<Connection<HistoryEntry>> {
    return listStaffActions(service, type, page);
  }
}
