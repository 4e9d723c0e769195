import { Badge, Group, Highlight, Stack, Text, UnstyledButton } from '@mantine/core';
import { IconPinFilled } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { MemoryRecord } from '../../../src/engine/views.ts';
import { isUnconfirmed, type MemoryType } from '../../../src/records.ts';
import { dateOf, useWords } from '../preferences.ts';
import { hrefTo } from '../route.ts';
import { useProjects } from './project-select.tsx';

export const TYPE_COLOURS: Record<MemoryType, string> = {
  fact: 'blue',
  decision: 'violet',
  pitfall: 'orange',
  preference: 'teal',
};

export type Summarised = Pick<
  MemoryRecord,
  'id' | 'content' | 'type' | 'project' | 'tags' | 'confidence' | 'status' | 'outdated' | 'stated_at'
> & { pinned?: boolean };

export function MemoryFacts({ memory }: { memory: Summarised }): ReactNode {
  const words = useWords();
  const { nameOf } = useProjects();
  return (
    <Group gap="4px 8px">
      <Badge color={TYPE_COLOURS[memory.type]}>{words.types[memory.type]}</Badge>
      {memory.pinned && (
        <Badge color="gray" leftSection={<IconPinFilled size={11} />}>
          {words.pinned}
        </Badge>
      )}
      {memory.status !== 'active' && <Badge color="gray">{words.statuses[memory.status]}</Badge>}
      {isUnconfirmed(memory) && <Badge color="yellow">{words.unconfirmed}</Badge>}
      {memory.outdated && <Badge color="red">{words.gone(memory.outdated)}</Badge>}
      <Text size="xs" c="dimmed" className="prose">
        {[nameOf(memory.project), dateOf(memory.stated_at), memory.tags.map((tag) => `#${tag}`).join(' ')]
          .filter(Boolean)
          .join('  ·  ')}
      </Text>
    </Group>
  );
}

/** A memory in a list. It opens when clicked. */
export function MemorySummary({ memory, found = [] }: { memory: Summarised; found?: string[] }): ReactNode {
  return (
    <UnstyledButton component="a" href={hrefTo({ memory: memory.id })} flex={1} miw={0} display="block">
      <Stack gap={6}>
        <Highlight
          highlight={found}
          size="sm"
          lineClamp={4}
          className="prose"
          c={memory.status === 'active' ? undefined : 'dimmed'}
        >
          {memory.content}
        </Highlight>
        <MemoryFacts memory={memory} />
      </Stack>
    </UnstyledButton>
  );
}
