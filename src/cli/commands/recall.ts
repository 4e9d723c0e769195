import type { Explanation } from '../../engine/operations/recalling.ts';
import type { Input } from '../../engine/schemas.ts';
import { shortId } from '../../records.ts';
import { command, filterOptions, numberOption, option, projectOption, type Registration } from '../command.ts';
import { bold, day, dim, memoryLine, oneLine, say } from '../terminal.ts';

const search = command<Omit<Input<'search'>, 'query'> & { asOf?: string }>({
  usage: 'search <query...>',
  summary: 'search memories and past conversations',
  example: 'stet search "why did we leave Redis" --since 2027-01-01',
  options: [
    option('--source <source>', 'where to look').choices(['all', 'memories', 'history']),
    numberOption('--limit <n>', 'how many results (10)'),
    option('--file <path>', 'only what names this file, or sessions that changed it'),
    option('--as-of <date>', 'what held at the end of this day'),
    option('--all', 'other projects too'),
    ...filterOptions(),
  ],
  async run(run, { asOf, ...options }, words: string[]) {
    const found = await run.call('search', { ...options, query: words.join(' '), as_of: asOf });
    if (found.keywordOnly)
      say('No embedding model is working, so this search is by keyword alone. `stet doctor` says why.');
    if (found.notReranked) say(`This search is without the reranker. ${found.notReranked}`);
    run.show(found, ({ results }) =>
      results.length
        ? results.map((result) =>
            result.kind === 'memory'
              ? memoryLine(result, result.at)
              : `${dim(shortId(result.id))}  ${dim(result.role.padEnd(10))}  ${dim(day(result.at))}  ${oneLine(result.content)}${result.stale ? dim('  (since replaced)') : ''}`,
          )
        : ['Nothing found.'],
    );
  },
});

function itemLines({ id, reason, content, quote, scores, given }: Explanation['items'][number]): string[] {
  const measures = Object.entries(scores).map(([name, value]) => `${name} ${value}`);
  return [
    `  ${dim(shortId(id))}  ${oneLine(content)}`,
    dim(`            ${[reason, ...measures].join(', ')}`),
    ...(given && quote ? [dim(`            from: ${oneLine(quote)}`)] : []),
  ];
}

const why = command({
  usage: 'why [text...]',
  summary: 'say what the last prompt was given and why, or what some text would be',
  example: 'stet why "add a discount column"',
  options: [projectOption()],
  async run(run, _, words: string[]) {
    run.show(await run.call('why', { text: words.join(' ') || undefined }), ({ prompt, need, items, tokens }) => {
      const [given, withheld] = [items.filter((item) => item.given), items.filter((item) => !item.given)];
      return [
        `${bold('Prompt')}    ${oneLine(prompt ?? '(not kept)')}`,
        need !== null && `${bold('Gate')}      ${Math.round(need * 100)}% likely to need memory`,
        `${bold('Injected')}  ${given.length ? `${tokens} tokens` : 'nothing'}`,
        ...given.flatMap(itemLines),
        withheld.length > 0 && bold('Withheld'),
        ...withheld.flatMap(itemLines),
      ];
    });
  },
});

const brief = command({
  usage: 'brief',
  summary: 'print what a new session starts with',
  example: 'stet brief | pbcopy',
  options: [projectOption()],
  async run(run) {
    run.show(await run.call('brief', {}), ({ text }) => [text || 'There is nothing for a brief yet.']);
  },
});

export const RECALL_COMMANDS: Registration[] = [search, why, brief];
