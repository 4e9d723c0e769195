import { hanCount } from '../language/fold.ts';
import type { Span, Turn } from '../records.ts';

/** What a client or Stet itself wraps around text that nobody said. It is not stored. */
const MACHINE_TAGS =
  'stet-memory|system-reminder|ide_selection|ide_opened_file|ide_diagnostics|task-notification|user-prompt-submit-hook|local-command-[a-z]+|bash-(?:input|stdout|stderr)|command-(?:name|message|args)';
const MACHINE_OPENING = new RegExp(`<(${MACHINE_TAGS})(?:\\s[^<>]{0,200})?>`, 'g');
const PASTE_TAG = /<(\/?)pasted_content(?: [^<>]{0,60})?>\n?/g;

/** A prompt, a time stamp, a path, a stack frame, a level, or a compiler's place in a file. */
const LOG_LINE =
  /^\s*(?:[$❯>%] ?[\w./-]+ |PS [A-Z]:|\[(?!Image #)[^\]]{1,120}\]|\(?\d{2,4}[-/:]\d\d[-/:]|[A-Z]:\\|\/[\w.-]+\/|Traceback|File "|at [\w.<$]+[.(]|Caused by|npm (?:ERR|WARN|error|warn)|(?:INFO|WARN|WARNING|DEBUG|ERROR|FATAL|FAIL|FAILED|PASS|GET|POST)\b|(?:[Ee]rror|fatal|panic|warning)(?:\[\w+\])?:|Uncaught |[\w.]{1,80}(?:Error|Exception)\b:|\/\/|={3}|-{4}|[{}<])|\.\w{1,5}(?::\d+:\d+|\(\d+,\d+\))|\b(?:error|warning) [A-Z]{1,5}\d{3,5}\b|❯/;
/** Indentation or a closing mark, which prose may have too. */
const CODE_LINE = /^(?:\s{2,}(?![-*+•] |\d{1,2}[.)] )\S|\t)|[{};]\s*$/;
/** Words that announce somebody else's text, at the end of a line. */
const INTRODUCES_PASTE =
  /(?:\b(?:below|following(?: \w+)?|here(?:'s| is) (?:the|what|a|an|their|his|her)\b.{0,60}|said|says|wrote|replied|suggested|reviewed .{0,40}|sent (?:me )?this)|(?:以下|如下|下面|[說说]|回[覆复]|建[議议]|原文).{0,20})[:：]\s*$/i;
const DOCUMENT_START = /^(?:#{1,4} \S|---$|(?:From|Subject|Dear|发件人|主题)[:： ])/;
const DOCUMENT_CHARACTERS = 300;
const LONG_QUOTATION = /"[^"\n]{100,2000}"|“[^”]{50,2000}”|「[^」]{50,2000}」/g;

export function withoutMachineText(text: string): string {
  let kept = '';
  let from = 0;
  const unclosed = new Set<string>();
  for (const { 1: tag, index } of text.matchAll(MACHINE_OPENING)) {
    if (index < from || unclosed.has(tag!)) continue;
    const close = text.indexOf(`</${tag}>`, index);
    if (close < 0) unclosed.add(tag!);
    else {
      kept += text.slice(from, index);
      from = close + tag!.length + 3;
    }
  }
  return kept + text.slice(from);
}

/** Takes the client's paste marks out of a message, and labels all that its speaker did not write as prose. */
export function labelled(message: string, role: Turn['role']): Pick<Turn, 'content' | 'spans'> {
  const spans: Span[] = [];
  const text = message.trim();
  let content = '';
  let from = 0;
  let opened: number | undefined;
  for (const tag of text.matchAll(PASTE_TAG)) {
    content += text.slice(from, tag.index);
    from = tag.index + tag[0].length;
    if (!tag[1]) opened ??= content.length;
    else {
      spans.push([opened ?? 0, content.length, 'pasted']);
      opened = undefined;
    }
  }
  content += text.slice(from);
  if (opened !== undefined) spans.push([opened, content.length, 'pasted']);
  if (role === 'error') return { content, spans: [[0, content.length, 'log']] };
  return { content, spans: [...spans, ...unmarkedSpans(content, role === 'user')].sort((a, b) => a[0] - b[0]) };
}

/** Most pastes carry no mark, and are told by their look. */
function unmarkedSpans(content: string, byPerson: boolean): Span[] {
  const spans: Span[] = [];
  function add(start: number, end: number, origin: Span[2]): void {
    const last = spans.at(-1);
    // A log has lines that look like prose, so all that lies between two of its lines is log, up to a blank line.
    const continues =
      last?.[2] === origin &&
      (start - last[1] <= 2 || (origin === 'log' && !content.slice(last[1], start).includes('\n\n')));
    if (continues) last[1] = end;
    else spans.push([start, end, origin]);
  }
  let fenced = false;
  let start = 0;
  let previous = '';
  for (const line of content.split('\n')) {
    const end = start + line.length;
    const isFence = /^\s{0,8}(?:```|~~~)[^`]*$/.test(line);
    const isLong = content.length - start > DOCUMENT_CHARACTERS;
    if (fenced || isFence) add(start, end, 'code');
    else if (byPerson && line.trim() && ((isLong && DOCUMENT_START.test(line)) || INTRODUCES_PASTE.test(previous))) {
      add(start, content.length, 'pasted');
      break;
    } else if (line.startsWith('> ')) add(start, end, 'pasted');
    else if (byPerson && isLog(line)) add(start, end, 'log');
    else if (byPerson) {
      for (const { 0: quote, index } of line.matchAll(LONG_QUOTATION))
        add(start + index, start + index + quote.length, 'pasted');
    }
    if (isFence) fenced = !fenced;
    if (line.trim()) previous = isFence || fenced ? '' : line.slice(-200);
    start = end + 1;
  }
  return spans;
}

function isLog(line: string): boolean {
  const start = line.slice(0, 400);
  if (hanCount(start) * 3 > start.length) return false;
  return LOG_LINE.test(start) || (CODE_LINE.test(start) && !/(?:\b[a-z']+,? ){7}/i.test(start));
}

/** The speaker's own prose. Each gap becomes a line break, so that no sentence spans one. */
export function proseOf({ content, spans }: Pick<Turn, 'content' | 'spans'>): string {
  let prose = '';
  let from = 0;
  for (const [start, end] of spans) {
    if (start >= from) prose += `${content.slice(from, start)}\n`;
    from = Math.max(from, end);
  }
  return (prose + content.slice(from)).trim();
}
