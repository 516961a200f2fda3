import LruCache from 'lru-cache';
import { Batch } from '../domain/batch/batch';
import { BatchEvent, batchStream, Footer, parseNotificationId, SendPayload } from '../domain/batch/events';
import { Plan } from '../domain/campaign';
import { Category } from '../domain/category';
import { Audience } from '../domain/filter';
import { Content } from '../domain/message';
import { BUILT_IN_DIGEST, digestVariables } from '../domain/rendering/digest';
import { SAMPLE_USER } from '../domain/rendering/preview';
import { createRenderer, Rendered, Renderer, RenderFailure, TemplateUser } from '../domain/rendering/render';
import { Template } from '../domain/template';
import { Channel, JsonObject } from '../domain/vocabulary';
import { chunks, getOrCreate } from '../platform/collections';
import { readStream } from '../platform/journal';
import { UNSUBSCRIBE_PATH, unsubscribeToken } from '../platform/keys/unsubscribe-token';
import { Catalog } from './catalog/snapshot';
import { foldBatch } from './deliveries/notifications';
import { isSandboxed, perService, Service, Setup } from './service';

/** Test sends that borrow nobody's values are filed under this id. */
export const TEST_RECIPIENT = 'tidings-test';

export interface CampaignPayload extends Audience {
  variables: JsonObject;
}

export function campaignPayload({ keyring }: Service, plan: Plan): CampaignPayload {
  return keyring.system.open(plan.sealed) as CampaignPayload;
}

/** A batch's message, short of the recipient. The dispatcher and the auditor render from the same one. */
export interface Draft {
  /** The address given with a single send. */
  to?: string;
  /** Its variables were sealed under a key that has been erased. */
  erased: boolean;
  /** Of a digest: those that it holds. */
  members?: string[];
  /** `masked` hides secret variables and the unsubscribe link. Throws `RenderFailure`. */
  render(user: TemplateUser, footer: Footer | undefined, masked?: boolean): Rendered;
}

/** The footer of mail that honours opt-outs; null when the settings that it needs are missing. */
export function footerFor(setup: Setup, channel: Channel, category: Category): Footer | undefined | null {
  if (channel !== 'EMAIL' || !category.allowsOptOut) return undefined;
  const { publicUrl, postalAddress, localUrl } = setup;
  if (publicUrl !== undefined && postalAddress !== undefined) return { publicUrl, postalAddress };
  return isSandboxed(setup, channel) ? { publicUrl: publicUrl ?? localUrl, postalAddress } : null;
}

export function maskedUnsubscribe({ publicUrl, postalAddress }: Footer): { url: string; postalAddress?: string } {
  return { url: `${publicUrl}${UNSUBSCRIBE_PATH}masked`, postalAddress };
}

const renderers = perService(() => new LruCache<string, Renderer>({ max: 200 }));

function rendererOf(service: Service, template: Template): Renderer {
  return getOrCreate<string, Renderer>(renderers(service), `${template.version} ${template.id}`, () =>
    createRenderer(template),
  );
}

export interface Member {
  id: string;
  batchId: string;
  batch: Batch;
  item: number;
}

export async function loadMembers({ log }: Service, ids: readonly string[]): Promise<Member[]> {
  const members: Member[] = [];
  for (const some of chunks(ids, 200)) {
    const loading = some.map(async (id) => {
      const { batchId = '', item = 0 } = parseNotificationId(id) ?? {};
      const batch = foldBatch(await readStream<BatchEvent>(log, batchStream(batchId), { bulk: true }));
      return batch ? [{ id, batchId, batch, item }] : [];
    });
    members.push(...(await Promise.all(loading)).flat());
  }
  return members;
}

/** A member that the profile no longer has a value for is still counted, rather than fail the whole digest. */
function excerptOf(draft: Draft, user: TemplateUser, masked: boolean): Content {
  try {
    return draft.render(user, undefined, masked).content;
  } catch (error) {
    renderFailureOf(error);
    return { channel: 'SMS', body: '...' };
  }
}

type Variables = (user: TemplateUser, masked: boolean) => JsonObject;

async function digestOf(
  service: Service,
  catalog: Catalog,
  channel: Channel,
  given: readonly Member[],
): Promise<{ members: string[]; variables: Variables }> {
  const drafted = await Promise.all(
    given.map(async (member) => ({ ...member, draft: await draftOf(service, catalog, member.batch) })),
  );
  const members = drafted.filter(({ draft }) => !draft.erased);
  const variables: Variables = (user, masked) =>
    digestVariables(
      channel,
      members.map(({ batch, draft }) => ({
        templateId: batch.queued.templateId,
        content: excerptOf(draft, user, masked),
      })),
    );
  return { members: members.map(({ id }) => id), variables };
}

/** `members` are those that a digest holds in this attempt. */
export async function draftOf(
  service: Service,
  catalog: Catalog,
  batch: Batch,
  members: readonly Member[] = [],
): Promise<Draft> {
  const { templateId, templateVersion, recipients, sealed, job, digest, channel, category, test } = batch.queued;
  const template =
    templateVersion === BUILT_IN_DIGEST.version ? BUILT_IN_DIGEST : await catalog.template(templateId, templateVersion);
  const plan = job && (await catalog.job(job.id))?.plan;
  if (!template || (job && !plan))
    throw new Error(`The catalog does not yet have what a batch of template ${templateId} needs.`);

  const payload = sealed === undefined ? {} : (await service.keyring.find(recipients[0]))?.open<SendPayload>(sealed);
  const given = plan ? campaignPayload(service, plan).variables : (payload?.variables as JsonObject | undefined) ?? {};
  const gathered = digest && (await digestOf(service, catalog, channel, members));
  const renderer = rendererOf(service, template);

  function unsubscribeFor(
    recipientId: string,
    footer: Footer,
    masked: boolean,
  ): { url: string; postalAddress?: string } {
    // Whoever gets a test must not be able to change the preferences of the person whose values it shows.
    if (masked) return maskedUnsubscribe(footer);
    const token = unsubscribeToken(service.keyring, { recipientId: test ? TEST_RECIPIENT : recipientId, category });
    return { url: footer.publicUrl + UNSUBSCRIBE_PATH + token, postalAddress: footer.postalAddress };
  }

  return {
    to: payload?.to,
    erased: payload === undefined,
    members: gathered?.members,
    render(recipient, footer, masked = false) {
      const user = test && recipient.id === TEST_RECIPIENT ? SAMPLE_USER : recipient;
      const variables = gathered?.variables(user, masked) ?? given;
      return renderer({
        channel,
        user,
        variables,
        unsubscribe: footer && unsubscribeFor(recipient.id, footer, masked),
        masked,
      });
    },
  };
}

/** Lets a message that cannot be rendered be told from a fault of ours. */
export function renderFailureOf(error: unknown): RenderFailure {
  if (error instanceof RenderFailure) return error;
  throw error;
}
