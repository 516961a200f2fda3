const ACTIVE_ELEMENTS = 'script, link, meta, base, iframe, frame, object, embed';
const LOADING_ATTRIBUTES = new Set([
  'src',
  'srcset',
  'poster',
  'background',
  'href',
  'xlink:href',
  'action',
  'formaction',
  'ping',
]);
const REMOTE_CSS = /@import[^;]*;?|url\((?!\s*['"]?data:image\/)[^)]*\)/gi;

/**
 * An email without whatever would run, load or navigate. Safety does not rest on this: the frame's sandbox and the
 * content security policy refuse all three. It spares a page full of violations, and counts what is left out.
 */
export function offlineHtml(source: string): { html: string; remoteImages: number } {
  // Chromium reports a handler as a violation the moment that it is parsed, even in a document that cannot run it.
  const disarmed = source.replace(/<[a-z][^<>]*>/gi, (tag) => tag.replace(/\s(?=on[a-z]+\s*=)/gi, ' data-'));
  const email = new DOMParser().parseFromString(disarmed, 'text/html');
  const remoteImages = email.querySelectorAll('img[src]:not([src^="data:image/"])').length;
  email.querySelectorAll(ACTIVE_ELEMENTS).forEach((element) => element.remove());
  email.querySelectorAll('style').forEach((style) => (style.textContent = style.innerHTML.replace(REMOTE_CSS, '')));
  for (const element of email.querySelectorAll('body, body *')) {
    for (const { name, value } of [...element.attributes]) {
      if (name === 'style') element.setAttribute(name, value.replace(REMOTE_CSS, ''));
      else if (element.matches('a') && name === 'href') element.setAttribute('title', value);
      const inline = name === 'src' && element.matches('img') && value.startsWith('data:image/');
      if (name.startsWith('on') || (LOADING_ATTRIBUTES.has(name) && !inline)) element.removeAttribute(name);
    }
  }
  email.head.insertAdjacentHTML(
    'afterbegin',
    '<style>body{margin:16px;font:14px/1.5 sans-serif}a[title]{color:#1a56c4;text-decoration:underline}</style>',
  );
  return { html: `<!DOCTYPE html>${email.documentElement.outerHTML}`, remoteImages };
}
