import { Paper, ScrollArea, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { TurnRecord } from '../../../src/engine/views.ts';
import { timeOf, useWords } from '../preferences.ts';

export function Turns({ turns }: { turns: TurnRecord[] }): ReactNode {
  const words = useWords();
  if (!turns.length) return null;
  return (
    <Stack gap={6}>
      {turns.map(({ id, role, at, content }) => (
        <Paper
          key={id}
          p="xs"
          withBorder={role !== 'user'}
          bg={role === 'user' ? 'var(--mantine-color-gray-light)' : undefined}
        >
          <Text size="xs" c="dimmed">
            {words.roles[role]} · {timeOf(at)}
          </Text>
          <ScrollArea.Autosize mah={220} type="auto">
            <Text size="sm" className="prose" ff={role === 'error' ? 'monospace' : undefined}>
              {content}
            </Text>
          </ScrollArea.Autosize>
        </Paper>
      ))}
    </Stack>
  );
}
