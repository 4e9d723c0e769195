import { ends } from '../../language/size.ts';
import { LIMITS } from '../../limits.ts';
import { masked, secretRanges } from './patterns.ts';

/** Every vendor's key has a run like this. */
const KEY_LIKE = /[\w-]{20}/;
/** Read past each cut, so that no secret is cut in two before it is seen. */
const MARGIN = 8000;

/** Removes `<private>` spans, in any letter case. They may nest, and one left open runs to the end. */
export function withoutPrivate(text: string): string {
  let kept = '';
  let from = 0;
  let depth = 0;
  for (const tag of text.matchAll(/<(\/?)\s{0,3}private(?:\s[^<>]{0,100})?>/gi)) {
    if (depth === 0) kept += text.slice(from, tag.index);
    depth = Math.max(0, depth + (tag[1] ? -1 : 1));
    from = tag.index + tag[0].length;
  }
  return depth ? kept : kept + text.slice(from);
}

/** The one gate before text reaches a disk or a model: no private span, no secret, and no more than `characters`. */
export async function redact(raw: string, characters: number = LIMITS.turnCharacters): Promise<string> {
  const text = ends(withoutPrivate(raw), characters + MARGIN)
    .replace(/\r\n?/g, '\n')
    .replaceAll('\0', '')
    .toWellFormed();
  const ranges = secretRanges(text);
  if (KEY_LIKE.test(text)) ranges.push(...(await (await import('./secretlint.ts')).vendorKeyRanges(text)));
  return ends(masked(text, ranges), characters);
}
