import { z } from 'zod';
import { Outcome, PushContent } from '../../domain/message';
import { Clock } from '../../platform/clock';
import { httpUrl, providerType, token } from './common/fields';
import { createHttpClient, Reply } from './common/http';
import {
  accountFault,
  addressFault,
  contentFault,
  detailOf,
  isSuccess,
  outcomeOfStatus,
  readJson,
  timeToLive,
} from './common/outcomes';
import { collapseIdOf, dataOf, MAX_PUSH_TTL_SECONDS, uuidOf } from './common/push';
import { looseText } from './common/webhooks';

const replyShape = z.object({ id: looseText, errors: z.unknown() });

export const onesignal = providerType<PushContent>()({
  channel: 'PUSH',
  platform: 'ONESIGNAL',
  maxBatch: 1,
  fields: { appId: token, apiKey: token, baseUrl: httpUrl.default('https://onesignal.com') },
  async create(settings, { clock }) {
    const { appId, apiKey } = settings;
    const http = await createHttpClient(settings);
    const scheme = apiKey.startsWith('os_v2_') ? 'Key' : 'Basic';
    const headers = { authorization: `${scheme} ${apiKey}`, 'content-type': 'application/json' };
    return {
      async send([message]) {
        const { title, body: text, link } = message.content;
        const body = JSON.stringify({
          app_id: appId,
          include_player_ids: [message.to],
          external_id: uuidOf(message),
          headings: title ? { en: title } : undefined,
          contents: { en: text },
          url: link,
          data: dataOf(message),
          collapse_id: collapseIdOf(message.content),
          priority: message.priority === 'BULK' ? 5 : 10,
          ttl: timeToLive(message, clock, MAX_PUSH_TTL_SECONDS),
        });
        return [await http.call({ path: '/api/v1/notifications', headers, body }, (reply) => outcomeOf(reply, clock))];
      },
      close: http.close,
    };
  },
});

function outcomeOf(reply: Reply, clock: Clock): Outcome {
  const { id, errors } = readJson(reply.body, replyShape) ?? {};
  const detail = detailOf(reply);
  if (reply.status === 400 && /app_id|API key|authorization/i.test(detail)) return accountFault(detail);
  if (!isSuccess(reply)) return outcomeOfStatus(reply, clock);
  if (Object(errors).invalid_player_ids?.length > 0) return addressFault('DEAD_TOKEN', detail);
  if (id) return { kind: 'ACCEPTED', reference: id };
  if (!errors) return outcomeOfStatus(reply, clock);
  // The device keeps its id if its owner turns notifications on again.
  return contentFault(detail, /not subscribed/.test(detail) ? 'NOT_SUBSCRIBED' : undefined);
}
