import { z } from 'zod';
import { EmailContent, Outcome, Receipt } from '../../domain/message';
import { isOneAddress } from '../../domain/rendering/values';
import { Clock } from '../../platform/clock';
import { awsFields, awsOrigin, connectAws } from './common/aws';
import { createMimeWriter } from './common/email';
import { httpUrl, mailbox, mailboxOf, providerType, token } from './common/fields';
import { Reply } from './common/http';
import {
  accountFault,
  detailOf,
  headerOf,
  MALFORMED_ADDRESS,
  outcomeOfStatus,
  readJson,
  throttled,
} from './common/outcomes';
import { eventsOf, looseText, receiptsOf } from './common/webhooks';
import { createTopics } from './ses-topics';

const OUR_FAULT = /AccountSuspended|SendingPaused|MailFromDomainNotVerified|not verified|configuration ?set/i;

const list = z.array(z.unknown()).optional();
const feedbackShape = z.object({
  notificationType: looseText,
  eventType: looseText,
  mail: z.object({
    messageId: z.string(),
    tags: z.object({ notification_id: list }).optional(),
    headers: list,
  }),
  bounce: z.object({ bounceType: looseText, bouncedRecipients: list, timestamp: looseText }).optional(),
  complaint: z
    .object({ complaintFeedbackType: looseText, complainedRecipients: list, timestamp: looseText })
    .optional(),
  delivery: z.object({ timestamp: looseText }).optional(),
});
const headerShape = z.object({ name: z.string(), value: z.string() });
const recipientShape = z.object({ emailAddress: z.string(), diagnosticCode: looseText });

export const ses = providerType<EmailContent>()({
  channel: 'EMAIL',
  maxBatch: 1,
  fields: {
    ...awsFields,
    from: mailbox,
    configurationSet: token.optional(),
    topicArns: z.array(token.refine((arn) => /^arn:[\w-]+:sns:/.test(arn), 'must hold ARNs of SNS topics')).optional(),
    snsBaseUrl: httpUrl.optional(),
  },
  async create(settings, { clock }) {
    const { SESv2Client, SendEmailCommand } = await import('@aws-sdk/client-sesv2');
    const aws = await connectAws('email', settings, (reply) => failureOf(reply, clock));
    const client = new SESv2Client(aws.config);
    const writeMime = await createMimeWriter(settings.from);
    const snsUrl = settings.snsBaseUrl ?? awsOrigin('sns', settings.region);
    const topics = await createTopics(snsUrl, settings.topicArns, settings.timeoutMs);
    return {
      async send([message]) {
        if (!isOneAddress(message.to)) return [MALFORMED_ADDRESS];
        // Only a raw message can carry the unsubscribe headers.
        const { envelope, raw } = await writeMime(message);
        const command = new SendEmailCommand({
          Destination: { ToAddresses: envelope.to },
          Content: { Raw: { Data: raw } },
          ConfigurationSetName: settings.configurationSet,
          EmailTags: [{ Name: 'notification_id', Value: message.notificationId }],
        });
        return [await aws.outcomeOf(client.send(command))];
      },
      receive: async ({ body }) => readFeedback((await topics.open(body)) ?? ''),
      close: async () => void (await Promise.all([aws.close(), topics.close()])),
    };
  },
});

/** SES does not say which address it finds illegal, so its refusals never condemn the recipient's. */
function failureOf(reply: Reply, clock: Clock): Outcome {
  const detail = `${headerOf(reply, 'x-amzn-errortype')?.split(':')[0] ?? ''} ${detailOf(reply)}`.trim();
  if (reply.status === 400 && /^(LimitExceeded|Throttling)/.test(detail)) return throttled(detail);
  return reply.status === 400 && OUR_FAULT.test(detail) ? accountFault(detail) : outcomeOfStatus(reply, clock, detail);
}

/** A topic also carries messages that are not feedback, such as the one with which SES tests it. */
function readFeedback(json: string): Receipt[] {
  const feedback = readJson(json, feedbackShape);
  if (!feedback) return [];
  const { mail, bounce, complaint, delivery } = feedback;
  const header = eventsOf(mail.headers ?? [], headerShape).find(({ name }) => /^x-notification-id$/i.test(name));
  const report = {
    key: [mail.messageId],
    notificationId: mail.tags?.notification_id?.[0] ?? header?.value,
    occurredAt: Date.parse((bounce ?? complaint ?? delivery)?.timestamp ?? ''),
  };
  const forEach = (recipients: unknown[] = [], kind: Receipt['kind']): Receipt[] =>
    eventsOf(recipients, recipientShape).flatMap(({ emailAddress, diagnosticCode: detail }) => {
      const address = mailboxOf(emailAddress)?.address;
      return receiptsOf({ ...report, key: [mail.messageId, address], kind, address, detail });
    });

  switch (feedback.eventType ?? feedback.notificationType) {
    case 'Delivery':
      return receiptsOf({ ...report, kind: 'DELIVERED' });
    case 'Reject':
      return receiptsOf({ ...report, kind: 'SOFT_BOUNCE', detail: 'Rejected by SES' });
    case 'Bounce':
      return forEach(bounce?.bouncedRecipients, bounce?.bounceType === 'Permanent' ? 'HARD_BOUNCE' : 'SOFT_BOUNCE');
    case 'Complaint':
      return complaint?.complaintFeedbackType === 'not-spam'
        ? []
        : forEach(complaint?.complainedRecipients, 'COMPLAINT');
    default:
      return [];
  }
}
