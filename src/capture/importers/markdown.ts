// Cuts Markdown into statements that each read on their own.
import { stripVTControlCharacters } from 'node:util';
import { tokensOf } from '../../language/size.ts';
import { withoutPrivate } from '../redact/redact.ts';

export interface Statement {
  /** Its first and last lines in the file, from 1. */
  line: number;
  lastLine: number;
  text: string;
  /** The headings above it, outermost first. */
  headings: string[];
}

interface Line {
  number: number;
  text: string;
}

interface Block extends Statement {
  kind: 'paragraph' | 'item' | 'row';
  indent: number;
}

const FRONT_MATTER = /^\s*---[ \t]*\n((?:[ \t]*(?:#.*)?\n)*[\w-]+ ?:[\s\S]*?\n)(?:---|\.\.\.)[ \t]*(?:\n|$)/;
const HEADING = /^(#{1,6})(?:\s+|(?=\p{sc=Han})|$)(.*)$/u;
const ITEM = /^(?:[-*+]\s+|[•·●]\s*|\d{1,3}(?:[.)]\s+|、\s*))(?:\[[ xX]\]\s+)?(.*)$/;
const RULE = /^(?:-{3,}|\*{3,}|_{3,}|={3,})$/;
const TABLE_RULE = /^(?=.*\|)(?=.*-)[-:|\s]+$/;
const LEADS_IN = /[:：](?:\*\*)?$/;
const ENDS_SENTENCE = /[.!?:;。！？：；][*_"”)）]*$/;
const TITLE_TOKENS = 12;
/** Of a heading or an opening line, since each statement under it carries a copy. */
const CONTEXT_CHARACTERS = 300;
const HAN_END = /[\p{sc=Han}，。；：、]$/u;

/** The lines that are not private, each with the number that it has in the file. */
function publicLines(text: string): Line[] {
  const numbered = text.split('\n').map((line, index) => `${index + 1}\0${line}`);
  return withoutPrivate(numbered.join('\n'))
    .split('\n')
    .map((line) => ({ number: Number.parseInt(line, 10), text: line.slice(line.indexOf('\0') + 1).trimEnd() }));
}

const cellsOf = (row: string): string[] =>
  row
    .replace(/^\||\|$/g, '')
    .split(/(?<!\\)\|/)
    .map((cell) => cell.trim().replaceAll('\\|', '|'));

/** Comments are for whoever edits the file. Those in code are part of the code. */
function withoutComments(line: string, open: boolean): [text: string, open: boolean] {
  let text = '';
  for (const piece of line.split(/(`[^`]*`|<!--|-->)/)) {
    if (piece === (open ? '-->' : '<!--')) open = !open;
    else if (!open) text += piece;
  }
  return [text, open];
}

function blocksOf(lines: Line[]): Block[] {
  const blocks: Block[] = [];
  const headings: string[] = [];
  let open: Block | undefined;
  let fence: { mark: string; indent: number } | undefined;
  let columns: string[] | undefined;
  let [gap, inComment, endsInHan] = [false, false, false];

  function start(kind: Block['kind'], line: number, text: string, indent = 0): void {
    open = { kind, line, lastLine: line, text, indent, headings: headings.filter(Boolean) };
    blocks.push(open);
  }
  function extend(line: number, text: string): void {
    open!.text += text;
    open!.lastLine = line;
  }
  function head(level: number, title: string): void {
    headings.length = level;
    headings[level - 1] = title.slice(0, CONTEXT_CHARACTERS);
    open = undefined;
  }

  for (const { number, text: raw } of lines) {
    if (fence) {
      extend(number, `\n${raw.slice(Math.min(fence.indent, Math.max(0, raw.search(/\S/))))}`);
      if (raw.trim().startsWith(fence.mark)) [fence, gap] = [undefined, true];
      continue;
    }
    const [visible, stillOpen] = withoutComments(raw, inComment);
    inComment = stillOpen;
    const indent = visible.replaceAll('\t', '    ').search(/\S/);
    const text = visible.trim().replace(/^(?:> ?)+/, '');
    const [heading, item, mark] = [HEADING.exec(text), ITEM.exec(text), /^(?:`{3,}(?=[^`]*$)|~{3,})/.exec(text)?.[0]];
    const isOneLine = open?.kind === 'paragraph' && open.line === open.lastLine;
    const isNested = open?.kind === 'item' && indent >= open.indent + 2;
    if (text && !text.includes('|')) columns = undefined;

    if (!text) {
      gap = true;
      continue;
    }
    if (mark) {
      // Code belongs to the words that introduce it.
      if (open) extend(number, `\n${text}`);
      else start('paragraph', number, text);
      fence = { mark, indent: raw.search(/\S/) };
    } else if (heading) head(heading[1]!.length, heading[2]!.replace(/ #+$/, ''));
    else if (isOneLine && /^(?:=+|-{2,})$/.test(text) && (!gap || text[0] === '='))
      head(text[0] === '=' ? 1 : 2, blocks.pop()!.text);
    else if (RULE.test(text.replaceAll(' ', ''))) open = undefined;
    else if (TABLE_RULE.test(text)) {
      columns = isOneLine ? cellsOf(blocks.pop()!.text) : [];
      open = undefined;
    } else if (columns && !item) {
      const cells = cellsOf(text).flatMap((cell, i) => (cell ? `${columns![i] ? `${columns![i]}: ` : ''}${cell}` : []));
      start('row', number, cells.join('; '));
    } else if (item && isNested) extend(number, `\n- ${item[1]}`);
    else if (item) start('item', number, item[1]!, indent);
    else if (text.startsWith('|')) start('paragraph', number, text);
    else if (open && open.kind !== 'row' && (!gap || isNested))
      extend(number, `${gap ? '\n' : endsInHan ? '' : ' '}${text}`);
    else start('paragraph', number, text);
    gap = false;
    endsInHan = HAN_END.test(text.slice(-1));
  }
  return blocks;
}

/** A title typed without a `#`: a few words with no full stop, above a list, or at the top above full sentences. */
function isBareTitle(block: Block, next: Block | undefined, isFirst: boolean): boolean {
  const { kind, text, line, lastLine, headings } = block;
  if (!next || kind !== 'paragraph' || line !== lastLine || ENDS_SENTENCE.test(text) || tokensOf(text) > TITLE_TOKENS)
    return false;
  const isAtTop = isFirst && !headings.length;
  if (next.kind !== 'paragraph') return isAtTop || next.headings.join() === headings.join();
  return isAtTop && (ENDS_SENTENCE.test(next.text) || next.headings.length > 0);
}

export interface Document {
  /** The YAML between the lines of dashes at the top, or ''. */
  frontMatter: string;
  /** All the rest, less private spans. */
  body: string;
  statements: Statement[];
  /** The lines that were taken for titles though not marked as such. */
  titles: number[];
}

/** A statement for each paragraph, table row and outermost bullet. A line that ends in a colon opens each under it. */
export function parseMarkdown(source: string): Document {
  const text = stripVTControlCharacters(source).replace(/\r\n?/g, '\n').replaceAll('\0', '');
  const [top = '', frontMatter = ''] = FRONT_MATTER.exec(text) ?? [];
  const lines = publicLines(text.replace(top, top.replace(/[^\n]/g, '')));
  const blocks = blocksOf(lines);
  const statements: Statement[] = [];
  const titles: number[] = [];
  let lead = '';
  for (const [index, { kind, indent: _indent, ...block }] of blocks.entries()) {
    const next = blocks[index + 1];
    if (isBareTitle(blocks[index]!, next, !index)) {
      titles.push(block.line);
      continue;
    }
    const continues = next?.headings.join() === block.headings.join();
    if (
      kind === 'paragraph' &&
      continues &&
      LEADS_IN.test(block.text) &&
      (lead + block.text).length <= CONTEXT_CHARACTERS
    ) {
      lead += `${block.text} `;
      continue;
    }
    // An image or a rule of symbols says nothing.
    if (/[\p{L}\p{N}]/u.test(block.text.replace(/!\[[^[\]]*\]\([^()]*\)/g, '')))
      statements.push({ ...block, text: lead + block.text });
    if (kind === 'paragraph' || next?.kind !== kind || !continues) lead = '';
  }
  const body = lines.map((line) => line.text).join('\n');
  return { frontMatter, body: body.trim(), statements, titles };
}
