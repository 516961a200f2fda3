/* eslint-disable @typescript-eslint/no-var-requires -- Loaded on first use, to keep start-up fast. */

export function once<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => (made ??= make());
}

export const handlebars = once(() => require('handlebars') as typeof import('handlebars'));

export const htmlToText = once(() => require('html-to-text') as typeof import('html-to-text'));

/** The septets of each character of the GSM alphabet, by UTF-16 code. */
export const gsmAlphabet = once(
  () => require('sms-segments-calculator/dist/libs/UnicodeToGSM').default as Record<number, number[] | undefined>,
);
