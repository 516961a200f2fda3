import LRUCache from 'lru-cache';
import { Pieces } from '../message';
import { Step } from './compile';
import { deriveText } from './derived-text';
import { evaluate } from './evaluate';
import { withHtmlFooter, withTextFooter } from './footer';
import { handlebars } from './libraries';
import { Part, POSTAL_SLOT, Run, UNSUBSCRIBE_SLOT } from './run';
import { fill, Shape, toShape } from './shape';

/** A layout's steps on either side of `{{content}}`. */
export type Surround = [before: Step[], after: Step[]];

export interface EmailSources {
  html?: Step[];
  body?: Step[];
  htmlLayout?: Surround;
  textLayout?: Surround;
}

type EmailBodies = (run: Run) => { text: Pieces; html?: Pieces };

interface Shapes {
  text: Shape;
  html?: Shape;
}

const CACHE_BYTES = 32 * 1024 * 1024;
const BYTES_PER_PART = 64;
const NO_PARTS: Part[] = [];

/** By content and route. One cache for all templates, so that its bound is the process's. */
const shapesByRoute = new LRUCache<string, Shapes>({ max: 10_000, maxSize: CACHE_BYTES });
let contentsSeen = 0;

export function createEmailBodies({ html, body, htmlLayout, textLayout }: EmailSources): EmailBodies {
  const contentKey = `${contentsSeen++}:`;
  const { escapeExpression } = handlebars();

  return (run) => {
    const { values } = run;
    run.route = contentKey + (values[UNSUBSCRIBE_SLOT] ? 'U' : '') + (values[POSTAL_SLOT] ? 'P' : '');
    const partsOf = (steps?: Step[]): Part[] => (steps ? evaluate(steps, run) : NO_PARTS);
    const htmlBefore = partsOf(html && htmlLayout?.[0]);
    const htmlContent = partsOf(html);
    const htmlAfter = partsOf(html && htmlLayout?.[1]);
    const textBefore = partsOf(textLayout?.[0]);
    const textContent = partsOf(body);
    const textAfter = partsOf(textLayout?.[1]);

    let shapes = shapesByRoute.get(run.route);
    if (!shapes) {
      const wholeHtml = [...htmlBefore, ...htmlContent, ...htmlAfter];
      const text = body ? textContent : deriveText(textLayout ? htmlContent : wholeHtml);
      shapes = {
        text: toShape(withTextFooter([...textBefore, ...text, ...textAfter], values)),
        html: html && toShape(withHtmlFooter(wholeHtml, values)),
      };
      const overhead = BYTES_PER_PART * (wholeHtml.length + text.length + 1) + run.route.length;
      const size = shapes.text.fixedBytes + (shapes.html?.fixedBytes ?? 0) + overhead;
      shapesByRoute.set(run.route, shapes, { size });
    }
    return { text: fill(shapes.text, values), html: shapes.html && fill(shapes.html, values, escapeExpression) };
  };
}
