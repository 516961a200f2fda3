/** Where in an HTML document a template has got to. Escaping keeps a value text only in some of these places. */
export interface Position {
  place: 'text' | 'tagStart' | 'tag' | 'attribute' | 'code';
  tag: string;
  attribute: string;
  quote: string;
  /** Whether no fixed text of the attribute's value has come yet. */
  atValueStart: boolean;
  /** Tags are followed inside comments too, since Outlook reads those in its conditional comments. */
  inComment: boolean;
}

export const DOCUMENT_START: Position = {
  place: 'text',
  tag: '',
  attribute: '',
  quote: '',
  atValueStart: false,
  inComment: false,
};

const TOKENS = /<!--(?!>)|-->|<\/?[a-z][\w:-]*|<\/?$|\w+(?:[:-]\w+)*|\S/gi;
const LINK_ATTRIBUTES = ['href', 'src', 'action', 'formaction', 'background', 'xlink:href'];

export function advance(from: Position, html: string): Position {
  const at = { ...from };
  if (at.place === 'tagStart') at.place = 'tag';
  for (const token of html.toLowerCase().match(TOKENS) ?? []) {
    if (at.place === 'attribute') {
      if (token === at.quote) at.place = 'tag';
      at.atValueStart = false;
    } else if (token === '-->' && at.inComment) {
      at.inComment = false;
      at.place = 'text';
    } else if (at.place === 'code') {
      if (token === `</${at.tag}`) Object.assign(at, { place: 'tag', tag: '' });
    } else if (at.place === 'tag') {
      if (token.endsWith('>')) at.place = at.tag === 'script' || at.tag === 'style' ? 'code' : 'text';
      else if (token === '"' || token === "'")
        Object.assign(at, { place: 'attribute', quote: token, atValueStart: true });
      else if (token !== '=') at.attribute = token;
    } else if (token === '<!--') {
      at.inComment = true;
    } else if (/^<\/?[a-z]/.test(token)) {
      Object.assign(at, { place: 'tag', tag: token.slice(1) });
    }
  }
  if (at.place === 'text' && /<\/?$/.test(html.slice(-2))) Object.assign(at, { place: 'tagStart', tag: '' });
  return at;
}

/** Why a value cannot be printed here, if it cannot. */
export function hazardAt({ place, tag, attribute }: Position): string | undefined {
  if (place === 'tag' || place === 'tagStart') return 'inside a tag, outside the quotes of an attribute';
  if (place === 'code') return `inside <${tag}>`;
  if (place === 'attribute' && /^(on|srcdoc$)/.test(attribute)) return `inside the attribute ${attribute}`;
  return undefined;
}

export function startsLink({ place, attribute, atValueStart }: Position): boolean {
  return place === 'attribute' && atValueStart && LINK_ATTRIBUTES.includes(attribute);
}
