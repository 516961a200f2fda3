import { toUSVString } from 'node:util';
import { Outcome, SmsContent } from '../../domain/message';
import { Clock } from '../../platform/clock';
import { awsFields, connectAws } from './common/aws';
import { providerType, text } from './common/fields';
import { Reply } from './common/http';
import { accountFault, contentFault, outcomeOfStatus, throttled } from './common/outcomes';

export const sns = providerType<SmsContent>()({
  channel: 'SMS',
  maxBatch: 1,
  fields: { ...awsFields, from: text.optional() },
  async create(settings, { clock }) {
    const { SNSClient, PublishCommand } = await import('@aws-sdk/client-sns');
    const aws = await connectAws('sns', settings, (reply) => failureOf(reply, clock));
    const client = new SNSClient(aws.config);
    const { from } = settings;
    const senderName = from?.startsWith('+') ? 'AWS.MM.SMS.OriginationNumber' : 'AWS.SNS.SMS.SenderID';
    const sender = from ? { [senderName]: { DataType: 'String', StringValue: from } } : {};
    return {
      async send([{ to, content, priority }]) {
        const smsType = { DataType: 'String', StringValue: priority === 'BULK' ? 'Promotional' : 'Transactional' };
        const command = new PublishCommand({
          PhoneNumber: toUSVString(to),
          Message: toUSVString(content.body),
          MessageAttributes: { ...sender, 'AWS.SNS.SMS.SMSType': smsType },
        });
        return [await aws.outcomeOf(client.send(command))];
      },
      close: aws.close,
    };
  },
});

function failureOf(reply: Reply, clock: Clock): Outcome {
  const xml = reply.body.toString();
  const code = /<Code>([\w.]+)</.exec(xml)?.[1];
  if (!code) return outcomeOfStatus(reply, clock);
  const detail = `${code}: ${/<Message>([^<]*)/.exec(xml)?.[1] ?? ''}`;
  if (code.startsWith('Throttl')) return throttled(detail);
  if (reply.status !== 400) return outcomeOfStatus(reply, clock, detail);
  if (!/^(InvalidParameter|ParameterValueInvalid)/.test(code) || /SenderID|Origination/i.test(detail)) {
    return accountFault(detail);
  }
  // A region that has no SMS refuses every number in the same words, so this cannot condemn one.
  return contentFault(detail, /PhoneNumber/.test(detail) ? 'RECIPIENT_REFUSED' : undefined);
}
