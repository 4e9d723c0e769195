import { Anchor, Badge, Group, Paper, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { TimelineEntry } from '../../../src/engine/operations/curating/sessions.ts';
import { useWords } from '../preferences.ts';
import { hrefTo } from '../route.ts';

type Item = Omit<TimelineEntry['items'][number], 'now'> & Partial<Pick<TimelineEntry['items'][number], 'now'>>;

function Weighed({ item: { id, kind, content, reason, scores, given, now } }: { item: Item }): ReactNode {
  const words = useWords();
  const measures = Object.entries(scores).map(([name, value]) => `${name} ${value}`);
  const text = kind === 'session' ? words.sessionSummary : (content ?? id);
  return (
    <Paper
      withBorder
      px="sm"
      py={8}
      style={given ? { borderLeft: '3px solid var(--mantine-color-teal-6)' } : undefined}
    >
      {kind === 'memory' ? (
        <Anchor href={hrefTo({ memory: id })} size="sm" c="inherit" display="block" className="prose">
          {text}
        </Anchor>
      ) : (
        <Text size="sm" className="prose">
          {text}
        </Text>
      )}
      <Group gap="4px 8px" mt={4}>
        <Badge color={given ? 'teal' : 'gray'}>{words.reasons[reason] ?? reason}</Badge>
        {kind === 'turn' && <Badge color="gray">{words.quote}</Badge>}
        {now && <Badge color="yellow">{words.since[now]}</Badge>}
        <Text size="xs" c="dimmed">
          {measures.join(' · ')}
        </Text>
      </Group>
    </Paper>
  );
}

interface Props extends Pick<TimelineEntry, 'need' | 'tokens'> {
  items: Item[];
  when?: string;
}

/** What one prompt was given and why, with what was withheld folded away. */
export function Injection({ need, tokens, items, when }: Props): ReactNode {
  const words = useWords();
  const { given = [], withheld = [] } = Object.groupBy(items, (item) => (item.given ? 'given' : 'withheld'));
  // An item can be withheld for two reasons.
  const list = (some: Item[]): ReactNode => some.map((item) => <Weighed key={item.id + item.reason} item={item} />);
  return (
    <Stack gap={6}>
      <Text size="xs" c="dimmed">
        {[
          when,
          given.length ? words.tokenCount(tokens) : words.nothingInjected,
          need !== null && words.need(Math.round(need * 100)),
        ]
          .filter(Boolean)
          .join(' · ')}
      </Text>
      {list(given)}
      {withheld.length > 0 && (
        <details>
          <Text component="summary" size="xs" c="dimmed" style={{ cursor: 'pointer' }}>
            {words.withheld(withheld.length)}
          </Text>
          <Stack gap={6} mt={6}>
            {list(withheld)}
          </Stack>
        </details>
      )}
    </Stack>
  );
}
