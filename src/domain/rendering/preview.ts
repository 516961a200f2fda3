import { joinPieces } from '../message';
import type { Rendered, TemplateUser } from './render';
import { measureSms } from './sms';

export interface Preview {
  locale?: string;
  /** An email's subject or a push's title. */
  subject?: string;
  text: string;
  html?: string;
  senderName?: string;
  replyTo?: string;
  link?: string;
  data?: Record<string, string>;
  smsSegments?: number;
  smsEncoding?: string;
  /** The title, body, link and data as the JSON of an APNs payload. Other services differ by some tens of bytes. */
  pushBytes?: number;
}

export const SAMPLE_USER: TemplateUser = {
  id: 'sample',
  name: 'Sample Recipient',
  email: 'recipient@example.com',
  phone: '+12025550100',
  locale: 'en',
  timeZone: 'UTC',
  attributes: {},
};

export function describeContent({ content, locale }: Rendered): Preview {
  switch (content.channel) {
    case 'EMAIL': {
      const { subject, text, html, senderName, replyTo } = content;
      return { locale, subject, text: joinPieces(text), html: html && joinPieces(html), senderName, replyTo };
    }
    case 'SMS': {
      const { segments, encoding } = measureSms(content.body);
      return { locale, text: content.body, smsSegments: segments, smsEncoding: encoding };
    }
    case 'PUSH': {
      const { title, body, link, data } = content;
      const pushBytes = Buffer.byteLength(JSON.stringify({ ...data, link, aps: { alert: { title, body } } }));
      return { locale, subject: title, text: body, link, data, pushBytes };
    }
  }
}
