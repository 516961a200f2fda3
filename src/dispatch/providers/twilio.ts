import { parse as parseForm, ParsedUrlQuery } from 'node:querystring';
import { toUSVString } from 'node:util';
import { z } from 'zod';
import { Outcome, Receipt, SmsContent } from '../../domain/message';
import { Clock } from '../../platform/clock';
import { flag, httpUrl, providerType, text, token } from './common/fields';
import { basicAuth, createHttpClient, Reply } from './common/http';
import {
  accountFault,
  addressFault,
  contentFault,
  isSuccess,
  outcomeOfStatus,
  readJson,
  throttled,
  timeToLive,
} from './common/outcomes';
import { configured, e164Of, forged, headerText, receiptsOf } from './common/webhooks';

const MAX_VALIDITY_SECONDS = 14_400;
/** Without this fragment Twilio drops a callback that we answer with a 5xx. */
const RETRY_CALLBACKS = encodeURIComponent('#rc=3&rp=all');

const OPTED_OUT = 21610;
const QUEUE_FULL = 21611;
const NO_ROUTE = 21612;
const REGION_NOT_ENABLED = 21408;
const BAD_NUMBER = [21211, 21614];
const BAD_NUMBER_LATER = [...BAD_NUMBER, 30005, 30006];
/** Faults of the sender, the messaging service, the callback URL or a trial account, which all arrive as 400. */
const BAD_SETTINGS = [21212, 21603, 21606, 21608, 21609, 21659, 21660, 21701, 21703, 21704, 21705];

const STOP_WORDS = ['STOP', 'STOPALL', 'UNSUBSCRIBE', 'CANCEL', 'END', 'QUIT', 'REVOKE', 'OPTOUT'];
const START_WORDS = ['START', 'YES', 'UNSTOP'];

const errorBody = z.object({ code: z.number(), message: z.string() });

export const twilio = providerType<SmsContent>()({
  channel: 'SMS',
  maxBatch: 1,
  fields: {
    accountSid: token.refine((sid) => sid.startsWith('AC'), 'must start with AC'),
    authToken: token,
    from: text,
    statusCallbacks: flag.default(true),
    baseUrl: httpUrl.default('https://api.twilio.com'),
  },
  async create(settings, { clock, webhookUrl }) {
    const { accountSid, authToken, from, statusCallbacks } = settings;
    const http = await createHttpClient(settings);
    const path = `/2010-04-01/Accounts/${encodeURIComponent(accountSid)}/Messages.json`;
    const headers = {
      authorization: basicAuth(accountSid, authToken),
      'content-type': 'application/x-www-form-urlencoded',
    };
    const sender = `${/^MG[0-9a-f]{32}$/i.test(from) ? 'MessagingServiceSid' : 'From'}=${encode(from)}`;
    const callback = webhookUrl && statusCallbacks ? `&StatusCallback=${encode(`${webhookUrl}?id=`)}` : '';
    const read = (reply: Reply): Outcome => outcomeOf(reply, clock);

    return {
      async send([message]) {
        const validity = timeToLive(message, clock, MAX_VALIDITY_SECONDS);
        const body =
          `${sender}&To=${encode(message.to)}&Body=${encode(message.content.body)}&ValidityPeriod=${validity}` +
          (callback && callback + message.notificationId + RETRY_CALLBACKS);
        return [await http.call({ path, headers, body }, read)];
      },
      async receive(request) {
        const url = configured(webhookUrl, 'TIDINGS_PUBLIC_URL') + (request.query && `?${request.query}`);
        const form = parseForm(request.body.toString());
        const { validateRequest } = await import('twilio/lib/webhooks/webhooks.js');
        if (!validateRequest(authToken, headerText(request, 'x-twilio-signature'), url, form)) throw forged();
        const fields = { ...parseForm(request.query), ...form };
        return (fields.MessageStatus ?? fields.SmsStatus) === 'received' ? readInbound(fields) : readStatus(fields);
      },
      webhookReply: { contentType: 'text/xml', body: '<Response/>' },
      close: http.close,
    };
  },
});

/** Half an emoji would make `encodeURIComponent` throw. */
function encode(value: string): string {
  return encodeURIComponent(toUSVString(value));
}

function outcomeOf(reply: Reply, clock: Clock): Outcome {
  if (isSuccess(reply)) {
    // One field is all we need of a long reply. Quotes in the echoed text are escaped, so it cannot match.
    return { kind: 'ACCEPTED', reference: /"sid": ?"(\w+)"/.exec(reply.body.toString('latin1'))?.[1] };
  }
  const error = readJson(reply.body, errorBody);
  if (!error) return outcomeOfStatus(reply, clock);
  const detail = `${error.code} ${error.message}`;
  if (error.code === OPTED_OUT) return addressFault('STOP', detail);
  if (error.code === QUEUE_FULL) return throttled(detail);
  if (error.code === NO_ROUTE) return contentFault(detail, 'NO_ROUTE');
  if (error.code === REGION_NOT_ENABLED) return accountFault(detail, 'COUNTRY_NOT_ENABLED');
  if (BAD_NUMBER.includes(error.code)) return addressFault('INVALID_ADDRESS', detail);
  if (BAD_SETTINGS.includes(error.code)) return accountFault(detail);
  return outcomeOfStatus(reply, clock, detail);
}

function readStatus({ id, MessageSid, MessageStatus, ErrorCode, To }: ParsedUrlQuery): Receipt[] {
  const report = { key: [MessageSid, id], notificationId: id, address: e164Of(To) };
  if (MessageStatus === 'delivered') return receiptsOf({ ...report, kind: 'DELIVERED' });
  if (MessageStatus !== 'undelivered' && MessageStatus !== 'failed') return [];
  const code = Number(ErrorCode);
  const detail = `${MessageStatus} ${ErrorCode ?? ''}`.trim();
  return [
    ...receiptsOf({ ...report, kind: BAD_NUMBER_LATER.includes(code) ? 'HARD_BOUNCE' : 'SOFT_BOUNCE', detail }),
    ...(code === OPTED_OUT ? receiptsOf({ key: report.key, address: report.address, kind: 'STOP', detail }) : []),
  ];
}

/** `OptOutType` comes with Advanced Opt-Out, whose keywords may be in any language. */
function readInbound({ MessageSid, From, Body, OptOutType }: ParsedUrlQuery): Receipt[] {
  // Twilio signs names and values with nothing between them, so a signed body can be cut into other fields.
  if (!/^(SM|MM)[0-9a-f]{32}$/i.test(String(MessageSid))) return [];
  const word = String(OptOutType || Body)
    .trim()
    .toUpperCase();
  const kind = STOP_WORDS.includes(word) ? 'STOP' : START_WORDS.includes(word) ? 'START' : undefined;
  return receiptsOf({ key: [MessageSid], kind, address: e164Of(From) });
}
