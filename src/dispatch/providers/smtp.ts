import { unescape } from 'node:querystring';
import { z } from 'zod';
import { EmailContent, Outcome } from '../../domain/message';
import { isOneAddress } from '../../domain/rendering/values';
import { createMimeWriter } from './common/email';
import { mailbox, providerType, text, urlOf } from './common/fields';
import {
  accountFault,
  addressFault,
  contentFault,
  MALFORMED_ADDRESS,
  providerError,
  throttled,
  unreachable,
} from './common/outcomes';
import { createSmtpPool, SmtpResult, SmtpServer } from './smtp-pool';

/** Servers often put off refusing the sender or the client until `RCPT TO`. */
const OUR_FAULT = /relay(ing)?\b(?! recipient)|authenticat|\bsender\b|not verified|client host|starttls|\bhelo\b/i;
const NO_SUCH_MAILBOX = /user unknown|unknown (user|recipient)|no such (user|mailbox|recipient)|mailbox not found/i;

const smtpUrl = text.refine((value) => {
  const url = urlOf(value);
  return url !== undefined && /^smtps?:$/.test(url.protocol) && url.hostname && !url.search && url.pathname.length < 2;
}, 'must be like smtp://host:587 or smtps://host:465, with no query (a password with symbols goes in "password")');

const fields = {
  url: smtpUrl,
  from: mailbox,
  user: text.optional(),
  password: text.optional(),
  startTls: z.enum(['required', 'if-offered', 'never']).optional(),
};

export const smtp = providerType<EmailContent>()({
  channel: 'EMAIL',
  maxBatch: 1,
  defaultConcurrency: 10,
  fields,
  async create(settings) {
    const writeMime = await createMimeWriter(settings.from);
    const pool = await createSmtpPool(serverOf(settings), settings.concurrency, settings.timeoutMs);
    return {
      async send([message]) {
        return [isOneAddress(message.to) ? outcomeOf(await pool.send(() => writeMime(message))) : MALFORMED_ADDRESS];
      },
      close: async () => pool.close(),
    };
  },
});

function serverOf(settings: z.infer<z.ZodObject<typeof fields>>): SmtpServer {
  const url = new URL(settings.url);
  const host = url.hostname.replace(/^\[|\]$/g, '');
  const secure = url.protocol === 'smtps:' || url.port === '465';
  const user = settings.user ?? unescape(url.username);
  const isLoopback = /^(localhost|127(\.\d+){3}|::1)$/.test(host);
  // No password, code or address crosses a network in the clear unless the operator says so.
  const startTls = settings.startTls ?? (isLoopback ? 'never' : 'required');
  return {
    host,
    port: Number(url.port) || (secure ? 465 : 587),
    secure,
    requireTLS: startTls === 'required',
    ignoreTLS: startTls === 'never',
    login: user ? { user, pass: settings.password ?? unescape(url.password) } : undefined,
  };
}

function outcomeOf(result: SmtpResult): Outcome {
  if ('response' in result) return { kind: 'ACCEPTED', reference: /queued as (\S+)/i.exec(result.response)?.[1] };
  const { code, command, message, response = '', responseCode = 0 } = result.error;
  if (responseCode < 400) {
    if (result.left) return { kind: 'UNKNOWN', detail: message };
    return code === 'EAUTH' ? accountFault(message) : unreachable(message);
  }
  // An address or link in the reply must not be taken for the server's own words.
  const words = response.replace(/\S*(@|:\/\/)\S*/g, '');
  if (responseCode < 500) {
    // Postfix denies relaying with a 454.
    if (/relay(ing)? (access )?denied/i.test(words)) return accountFault(response);
    const isThrottle = (responseCode === 421 || responseCode === 454) && code !== 'ETLS';
    return isThrottle ? throttled(response) : providerError(response);
  }
  if (code === 'ETLS') return accountFault(`The server has no STARTTLS; see "startTls". ${response}`);
  if (responseCode === 530 || OUR_FAULT.test(words)) return accountFault(response);
  if (command === 'RCPT TO') return outcomeOfRecipient(response, words);
  return command === 'DATA' || responseCode === 552 ? contentFault(response) : accountFault(response);
}

/** Only a reply that plainly says so condemns the address. The codes are those of RFC 3463 and RFC 7505. */
function outcomeOfRecipient(response: string, words: string): Outcome {
  const status = /^\d{3}[ -]#?(5\.\d+\.\d+)/.exec(response)?.[1] ?? '5.0.0';
  if (status === '5.1.3') return addressFault('INVALID_ADDRESS', response);
  const isGone = ['5.1.1', '5.1.6', '5.1.10'].includes(status) || (status === '5.0.0' && NO_SUCH_MAILBOX.test(words));
  return isGone ? addressFault('HARD_BOUNCE', response) : contentFault(response, 'RECIPIENT_REFUSED');
}
