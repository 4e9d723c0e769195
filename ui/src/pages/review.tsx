import { Button, Group, Kbd, Paper, SegmentedControl, SimpleGrid, Stack, Text } from '@mantine/core';
import type { UseQueryResult } from '@tanstack/react-query';
import { type ReactNode, useRef, useState } from 'react';
import type { ReviewItem } from '../../../src/engine/operations/curating/review.ts';
import { decisionOn, keyOf, VERDICTS, type Verdict } from '../../../src/engine/verdicts.ts';
import type { MemoryRecord } from '../../../src/engine/views.ts';
import { actUndoably, undo } from '../actions.tsx';
import { call, type Output, useAnswer } from '../api.ts';
import { useKeys } from '../keys.ts';
import { Empty, Heading, Loaded, Section } from '../parts/basics.tsx';
import { MemorySummary } from '../parts/memory-summary.tsx';
import { Turns } from '../parts/turns.tsx';
import { useWords } from '../preferences.ts';
import { useRoute } from '../route.ts';

type Kind = ReviewItem['kind'];
const KINDS = Object.keys(VERDICTS) as Kind[];
const PREVIEWED = 6;

export function useReview(): { answer: UseQueryResult<Output<'review'>>; waiting: number } {
  const { project } = useRoute();
  const answer = useAnswer('review', { all: !project, limit: 100 }, { project });
  return { answer, waiting: Object.values(answer.data?.counts ?? {}).reduce((sum, count) => sum + count, 0) };
}

/** A memory with the exchange that stated it, which is usually what decides. */
function Side({ memory, label }: { memory: MemoryRecord; label?: string }): ReactNode {
  const turns = useAnswer('show', { id: memory.id }).data?.turns ?? [];
  return (
    <Paper withBorder p="md">
      <Stack gap="xs">
        {label && (
          <Text size="xs" fw={650} c="dimmed">
            {label}
          </Text>
        )}
        <MemorySummary memory={memory} />
        <Turns turns={turns.slice(0, 2)} />
      </Stack>
    </Paper>
  );
}

function Question({ item, onSkip }: { item: ReviewItem; onSkip(): void }): ReactNode {
  const words = useWords();
  const busy = useRef(false);
  async function decide(verdict: Verdict): Promise<void> {
    if (busy.current) return;
    busy.current = true;
    await actUndoably(call('decide', decisionOn(item, verdict)), () => words.settled);
    busy.current = false;
  }
  const verdicts = VERDICTS[item.kind];
  useKeys({ ...Object.fromEntries(verdicts.map((verdict, i) => [i + 1, () => decide(verdict)])), s: onSkip });

  return (
    <Paper withBorder p="lg" shadow="xs">
      <Stack>
        <Text fw={600} role="status">
          {words.questions[item.kind]}
        </Text>
        {item.kind === 'conflict' ? (
          <SimpleGrid cols={{ base: 1, md: 2 }}>
            <Side memory={item.memory} label={words.newer} />
            <Side memory={item.other} label={words.older} />
          </SimpleGrid>
        ) : (
          <Side memory={item.memory} />
        )}
        <Group gap="xs">
          {verdicts.map((verdict, i) => (
            <Button
              key={verdict}
              variant="light"
              leftSection={<Kbd size="xs">{i + 1}</Kbd>}
              onClick={() => decide(verdict)}
            >
              {words.choices[item.kind][i]}
            </Button>
          ))}
          <Button variant="subtle" color="gray" ml="auto" leftSection={<Kbd size="xs">s</Kbd>} onClick={onSkip}>
            {words.skip}
          </Button>
          <Button variant="subtle" color="gray" leftSection={<Kbd size="xs">u</Kbd>} onClick={() => undo()}>
            {words.undo}
          </Button>
        </Group>
      </Stack>
    </Paper>
  );
}

export function Review(): ReactNode {
  const words = useWords();
  const { answer, waiting } = useReview();
  const [kind, setKind] = useState<Kind | 'all'>('all');
  const [skipped, setSkipped] = useState<string[]>([]);
  const items = answer.data?.items.filter((item) => kind === 'all' || item.kind === kind) ?? [];
  const [first, ...rest] = items.filter((item) => !skipped.includes(keyOf(item)));

  return (
    <Stack>
      <Heading title={words.pages.review}>
        <SegmentedControl
          value={kind}
          onChange={setKind}
          data={[
            { value: 'all', label: `${words.all} ${waiting}` },
            ...KINDS.map((value) => ({ value, label: `${words.kinds[value]} ${answer.data?.counts[value] ?? 0}` })),
          ]}
        />
      </Heading>
      <Loaded answer={answer}>
        {() =>
          first ? (
            <Question item={first} onSkip={() => setSkipped([...skipped, keyOf(first)])} />
          ) : (
            <Paper withBorder>
              <Empty>
                {items.length ? (
                  <Button variant="light" onClick={() => setSkipped([])}>
                    {words.showSkipped}
                  </Button>
                ) : (
                  words.allReviewed
                )}
              </Empty>
            </Paper>
          )
        }
      </Loaded>
      {rest.length > 0 && (
        <Section title={words.upNext}>
          <Paper withBorder style={{ overflow: 'hidden' }}>
            {rest.slice(0, PREVIEWED).map((item) => (
              <Group key={keyOf(item)} className="row" px="md" py="sm" wrap="nowrap">
                <MemorySummary memory={item.memory} />
                <Text size="xs" c="dimmed">
                  {words.kinds[item.kind]}
                </Text>
              </Group>
            ))}
          </Paper>
        </Section>
      )}
    </Stack>
  );
}
