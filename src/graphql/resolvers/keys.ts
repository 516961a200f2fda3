import { Arg, Ctx, ID, Int, Mutation, Query, Resolver } from 'type-graphql';
import { createApiKey, revokeApiKey } from '../../commands/administration';
import { CHANNELS } from '../../domain/vocabulary';
import { listApiKeys } from '../../projections/catalog/queries';
import { isSandboxed } from '../../projections/service';
import { Needs } from '../access/guard';
import { issueRecipientToken } from '../access/recipient-token';
import { Context } from '../context';
import { Role } from '../types/enums';
import { ApiKey, IssuedApiKey, Viewer } from '../types/keys';

@Resolver()
export class KeyResolver {
  @Needs('readSelf')
  @Query(() => Viewer)
  viewer(@Ctx() { service: { setup }, principal: { name, role, recipientId }, version }: Context): Viewer {
    const channels = CHANNELS.filter((channel) => setup.providers.some((provider) => provider.channel === channel));
    return { name, role, recipientId, sandbox: isSandboxed(setup), channels, version };
  }

  @Needs('audit')
  @Query(() => [ApiKey])
  apiKeys(@Ctx() { service }: Context): Promise<ApiKey[]> {
    return listApiKeys(service);
  }

  @Needs('administer')
  @Mutation(() => IssuedApiKey)
  createApiKey(
    @Ctx() { service, caller }: Context,
    @Arg('name', () => String) name: string,
    @Arg('role', () => Role) role: Role,
    @Arg('ratePerSecond', () => Int, { nullable: true }) ratePerSecond?: number | null,
  ): Promise<IssuedApiKey> {
    return createApiKey(service, { name, role, ratePerSecond }, caller);
  }

  @Needs('administer')
  @Mutation(() => ApiKey)
  revokeApiKey(@Ctx() { service, caller }: Context, @Arg('id', () => ID) id: string): Promise<ApiKey> {
    return revokeApiKey(service, id, caller);
  }

  @Needs('manageRecipients')
  @Mutation(() => String, {
    description: "A short-lived JWT with which a frontend manages this one recipient's preferences and devices.",
  })
  issueRecipientToken(
    @Ctx() { service, principal }: Context,
    @Arg('recipientId', () => ID) recipientId: string,
  ): Promise<string> {
    return issueRecipientToken(service, recipientId, principal);
  }
}
