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
  const whole = withoutPrivate(raw.replaceAll('\0', '')).replace(/\r\n?/g, '\n');
  const text = ends(whole, characters + MARGIN).toWellFormed();
  const ranges = secretRanges(text);
  if (KEY_LIKE.test(text)) ranges.push(...(await (await import('./secretlint.ts')).vendorKeyRanges(text)));
  if (text.length === whole.length) return ends(masked(text, ranges), characters);

  // The margins go even if masks have made room for them: at the cut, part of a secret cannot be recognised.
  const half = Math.floor(characters / 2) - 2;
  const part = (from: number, to: number): string =>
    masked(
      text.slice(from, to),
      ranges
        .filter(([start, end]) => start < to && end > from)
        .map(([start, end]) => [Math.max(0, start - from), end - from]),
    );
  return ends(`${part(0, half)}\n…\n${part(text.length - half, text.length)}`.toWellFormed(), characters);
}
