import { EmailContent, joinPieces, Message } from '../../../domain/message';
import { oneLine } from '../../../domain/rendering/values';
import { Mailbox, mailboxOf } from './fields';

export function senderOf(from: Mailbox, { senderName }: EmailContent): Mailbox {
  return { address: from.address, name: oneLine(senderName || from.name) };
}

/** A reply address that cannot be read is left out, which is better than losing the mail. */
export function replyToOf({ replyTo }: EmailContent): Mailbox | undefined {
  return replyTo ? mailboxOf(oneLine(replyTo)) : undefined;
}

export function formatMailbox({ name, address }: Mailbox): string {
  return name ? `"${name.replace(/["\\]/g, '\\$&')}" <${address}>` : address;
}

/** RFC 8058 one-click unsubscribe. */
export function unsubscribeHeaders({ unsubscribeUrl }: EmailContent): Record<string, string> | undefined {
  if (!unsubscribeUrl) return undefined;
  const url = unsubscribeUrl.replace(/[^!-;=?-~]+/g, (unsafe) => encodeURIComponent(Buffer.from(unsafe).toString()));
  return { 'List-Unsubscribe': `<${url}>`, 'List-Unsubscribe-Post': 'List-Unsubscribe=One-Click' };
}

export interface Mime {
  /** With international domains in ASCII. */
  envelope: { from: string; to: string[] };
  raw: Buffer;
}

export async function createMimeWriter(from: Mailbox): Promise<(message: Message<EmailContent>) => Promise<Mime>> {
  const { createTransport } = await import('nodemailer');
  const composer = createTransport({ streamTransport: true, buffer: true, newline: 'windows' });
  return async ({ to, content, notificationId }) => {
    const headers = { 'X-Notification-Id': notificationId, ...unsubscribeHeaders(content) };
    const { envelope, message } = await composer.sendMail({
      from: senderOf(from, content),
      to: { name: '', address: to },
      replyTo: replyToOf(content),
      subject: oneLine(content.subject),
      text: joinPieces(content.text),
      html: content.html && joinPieces(content.html),
      // Prepared values are not folded: some mailbox providers ignore an unsubscribe link on a continuation line.
      headers: Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, { prepared: true, value }])),
    });
    return { envelope: envelope as Mime['envelope'], raw: message as Buffer };
  };
}
