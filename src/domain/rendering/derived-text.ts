import type { FormatCallback } from 'html-to-text';
import { LIMITS } from '../limits';
import { RenderFailure } from './failure';
import { htmlToText, once } from './libraries';
import { Part } from './run';

// Noncharacters, which Unicode sets aside for a program's internal use.
const SLOT = /\ufdd0(\d+)\ufdd1/;
const TOO_DEEP = '\ufdd2';

/** Keeps the description and drops the address, so that spacers and tracking pixels leave nothing. */
const description: FormatCallback = (element, walk, builder) => {
  walk([{ type: 'text', data: element.attribs?.alt ?? '', children: [] }], builder);
};

const cell: FormatCallback = (element, walk, builder) => {
  walk(element.children, builder);
  builder.addInline(' ');
};

const LINE = { leadingLineBreaks: 1, trailingLineBreaks: 1 };
const UNSEEN = ['title', 'style', 'script', '[style*="display:none"]', '[style*="display: none"]'];

/** Nothing here may depend on the length or the letters of a value: no wrapping, columns or capitals. */
const converter = once(() =>
  htmlToText().compile({
    wordwrap: false,
    baseElements: { selectors: [] },
    limits: { maxDepth: LIMITS.htmlDepth, ellipsis: TOO_DEEP },
    formatters: { description, cell },
    selectors: [
      { selector: 'a', options: { hideLinkHrefIfSameAsText: true } },
      { selector: 'img', format: 'description' },
      { selector: 'hr', options: { length: 40 } },
      ...['td', 'th'].map((selector) => ({ selector, format: 'cell' })),
      ...['tr', 'div', 'dt', 'dd', 'center'].map((selector) => ({ selector, format: 'block', options: LINE })),
      ...[1, 2, 3, 4, 5, 6].map((level) => ({
        selector: `h${level}`,
        options: { uppercase: false, leadingLineBreaks: 2 },
      })),
      ...UNSEEN.map((selector) => ({ selector, format: 'skip' })),
    ],
  }),
);

/** The text form of HTML whose values are still slots, so that it serves every message that takes the same route. */
export function deriveText(html: readonly Part[]): Part[] {
  const slots = new Set(html.filter((part) => typeof part === 'number'));
  const text = converter()(html.map((part) => (typeof part === 'string' ? part : `\ufdd0${part}\ufdd1`)).join(''));
  if (text.includes(TOO_DEEP)) {
    throw new RenderFailure('RENDER_LIMIT', `The HTML nests more than ${LIMITS.htmlDepth} elements deep.`);
  }
  return text
    .split('\n')
    .map((line) => line.trimEnd())
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .replace(/^\n+|\n+$/g, '')
    .split(SLOT)
    .map((piece, index) => (index % 2 === 0 ? piece : slots.has(Number(piece)) ? Number(piece) : ''));
}
