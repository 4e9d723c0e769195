import type { ReactNode } from 'react';
import type { MemoryRecord } from '../../../src/engine/views.ts';
import { useWords } from '../preferences.ts';
import { hrefTo } from '../route.ts';
import { TYPE_COLOURS } from './memory-summary.tsx';

const WIDTH = 560;
const ROW = 40;
const BRANCH_X = 130;
/** How much of a memory fits beside its node, counting a Han character as two. */
const LABEL_CELLS = 64;

function label(content: string): string {
  let cells = 0;
  const kept = [...content].filter((character) => {
    cells += character > '\u2e7f' ? 2 : 1;
    return cells <= LABEL_CELLS;
  });
  return kept.join('') + (cells > LABEL_CELLS ? '…' : '');
}

const colourOf = ({ status, type }: MemoryRecord): string =>
  `var(--mantine-color-${status === 'active' ? TYPE_COLOURS[type] : 'gray'}-5)`;

/** The memory on the left, with a branch to each that it replaced, was replaced by, or is related to. */
export function LinkGraph({ memory, others }: { memory: MemoryRecord; others: MemoryRecord[] }): ReactNode {
  const words = useWords();
  const middle = (others.length * ROW) / 2;
  return (
    <svg className="graph" viewBox={`0 0 ${WIDTH} ${2 * middle}`} aria-label={words.links}>
      {others.map((other, i) => {
        const y = (i + 0.5) * ROW;
        const relation =
          other.id === memory.superseded_by ? 'replacedBy' : other.superseded_by === memory.id ? 'replaces' : 'related';
        return (
          <a key={other.id} href={hrefTo({ memory: other.id })}>
            <title>{other.content}</title>
            <path
              d={`M 14 ${middle} C ${BRANCH_X / 2} ${middle} ${BRANCH_X / 2} ${y} ${BRANCH_X} ${y}`}
              fill="none"
              stroke="var(--mantine-color-gray-5)"
              strokeDasharray={relation === 'related' ? undefined : '4 3'}
            />
            <circle cx={BRANCH_X} cy={y} r={6} fill={colourOf(other)} />
            <text x={BRANCH_X + 14} y={y - 4} opacity={0.65}>
              {words.relations[relation]}
            </text>
            <text x={BRANCH_X + 14} y={y + 11}>
              {label(other.content)}
            </text>
          </a>
        );
      })}
      <circle cx={14} cy={middle} r={11} fill={colourOf(memory)} />
    </svg>
  );
}
