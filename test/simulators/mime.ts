// @ts-expect-error mailparser ships no types.
import { simpleParser } from 'mailparser';
import addressparser from 'nodemailer/lib/addressparser';
import { Accepted } from './simulator';

export async function readMime(raw: Buffer): Promise<Omit<Accepted, 'to' | 'reference'>> {
  const mail = await simpleParser(raw, { skipHtmlToText: true, skipTextToHtml: true, skipImageLinks: true });
  const headers: Record<string, string> = Object.fromEntries(
    mail.headerLines.map(({ key, line }: any) => [key, line.slice(key.length + 1).trim()]),
  );
  // A mail of one part ends in a line break, whether or not its text did.
  const isOnePart = !headers['content-type']?.startsWith('multipart/');
  return {
    subject: mail.subject,
    text: (mail.text ?? '').replace(isOnePart ? /\n$/ : /^$/, ''),
    html: mail.html || undefined,
    from: mail.from?.value[0].address,
    senderName: mail.from?.value[0].name || undefined,
    replyTo: mail.replyTo?.value[0].address,
    headers,
    notificationId: headers['x-notification-id'],
  };
}

/** Reads `Name <address>`, for providers that take the sender as one string. */
export function readSender(value: string) {
  const [{ address, name }] = addressparser(value, { flatten: true });
  return { from: address, senderName: name || undefined };
}
