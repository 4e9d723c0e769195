import { Button, Checkbox, Group, Kbd, NativeSelect, Paper, Stack, Text, TextInput } from '@mantine/core';
import { useDebouncedValue, useDisclosure } from '@mantine/hooks';
import { IconHash, IconPlus, IconSearch } from '@tabler/icons-react';
import { type ChangeEvent, type ReactNode, useRef, useState } from 'react';
import type { MemoryRecord } from '../../../src/engine/views.ts';
import { MEMORY_TYPES, STATUSES } from '../../../src/records.ts';
import { type Input, useAnswer } from '../api.ts';
import { focusedRow, stepFocus, useKeys } from '../keys.ts';
import { Empty, Heading, Loaded, Pages, Section } from '../parts/basics.tsx';
import { MemoryActions, mark, togglePin } from '../parts/memory-actions.tsx';
import { MemoryForm } from '../parts/memory-form.tsx';
import { MemorySummary } from '../parts/memory-summary.tsx';
import { useWords } from '../preferences.ts';
import { useRoute } from '../route.ts';

const PAGE_SIZE = 50;
const TYPING_PAUSE_MS = 120;

type Filters = Pick<Input<'browse'>, 'query' | 'type' | 'status' | 'tag' | 'since' | 'until' | 'pinned'>;
const AT_FIRST: Filters = { status: 'active' };

/** For when no memory has the words that were typed. */
function Closest({ filters: { query = '', type, tag, since, until } }: { filters: Filters }): ReactNode {
  const words = useWords();
  const { project } = useRoute();
  const { data } = useAnswer(
    'search',
    { query, type, tag, since, until, source: 'memories', limit: 5, all: !project },
    { project, smooth: true },
  );
  const results = data?.results.filter((result) => result.kind === 'memory') ?? [];
  if (!results.length) return null;
  return (
    <Section title={words.closest}>
      <Paper withBorder style={{ overflow: 'hidden' }}>
        {results.map((result) => (
          <Group key={result.id} className="row" px="md" py="sm">
            <MemorySummary memory={{ ...result, stated_at: result.at }} />
          </Group>
        ))}
      </Paper>
    </Section>
  );
}

export function Memories(): ReactNode {
  const words = useWords();
  const { project } = useRoute();
  const [typed, setTyped] = useState(AT_FIRST);
  const [filters] = useDebouncedValue(typed, TYPING_PAUSE_MS);
  const [page, setPage] = useState(1);
  const [ticked, setTicked] = useState<string[]>([]);
  const [adding, adder] = useDisclosure();
  const searchBox = useRef<HTMLInputElement>(null);
  const answer = useAnswer(
    'browse',
    { ...filters, all: !project, limit: PAGE_SIZE, offset: (page - 1) * PAGE_SIZE },
    { project, smooth: true },
  );
  const { memories = [], total = 0 } = answer.data ?? {};
  // As when the last rows of the last page have been archived.
  if (page > 1 && answer.data && !answer.isPlaceholderData && !memories.length) setPage(page - 1);
  // Only what is in sight is acted on.
  const chosen = memories.filter(({ id }) => ticked.includes(id));
  const found = filters.query?.split(/\s+/).filter(Boolean) ?? [];

  function narrow(changes: Filters): void {
    setTyped({ ...typed, ...changes });
    setPage(1);
    setTicked([]);
  }
  const field = (name: Exclude<keyof Filters, 'pinned'>) => ({
    value: typed[name] ?? '',
    onChange: ({ target: { value } }: ChangeEvent<HTMLInputElement | HTMLSelectElement>) =>
      narrow({ [name]: value.trim() ? value : undefined }),
  });
  const toggle = (id: string | undefined): unknown =>
    id && setTicked(ticked.includes(id) ? ticked.filter((other) => other !== id) : [...ticked, id]);
  function onTargets(work: (targets: MemoryRecord[]) => unknown): void {
    const targets = chosen.length ? chosen : memories.filter(({ id }) => id === focusedRow());
    if (targets.length) work(targets);
  }
  useKeys({
    '/': () => searchBox.current?.select(),
    n: adder.open,
    x: () => toggle(focusedRow()),
    p: () => onTargets(togglePin),
    a: () => onTargets((targets) => mark(targets, 'archived')),
  });

  return (
    <Stack>
      <Heading title={words.pages.memories}>
        <Button leftSection={<IconPlus size={16} />} onClick={adder.open}>
          {words.add}
        </Button>
      </Heading>
      <Stack gap="xs">
        <TextInput
          ref={searchBox}
          type="search"
          size="md"
          maxLength={500}
          aria-label={words.search}
          placeholder={words.search}
          leftSection={<IconSearch size={17} />}
          rightSection={<Kbd size="xs">/</Kbd>}
          onKeyDown={(event) => {
            if (event.nativeEvent.isComposing) return;
            if (event.key === 'Escape') event.currentTarget.blur();
            if (event.key === 'ArrowDown') stepFocus(1);
          }}
          {...field('query')}
        />
        <Group gap="xs">
          <NativeSelect
            size="xs"
            aria-label={words.type}
            data={[
              { value: '', label: words.anyType },
              ...MEMORY_TYPES.map((value) => ({ value, label: words.types[value] })),
            ]}
            {...field('type')}
          />
          <NativeSelect
            size="xs"
            aria-label={words.status}
            data={[
              { value: '', label: words.anyStatus },
              ...STATUSES.map((value) => ({ value, label: words.statuses[value] })),
            ]}
            {...field('status')}
          />
          <TextInput
            size="xs"
            w={130}
            aria-label={words.tag}
            placeholder={words.tag}
            leftSection={<IconHash size={13} />}
            {...field('tag')}
          />
          {(['since', 'until'] as const).map((edge) => {
            const label = edge === 'since' ? words.from : words.to;
            return (
              <TextInput
                key={edge}
                size="xs"
                type="date"
                max="9999-12-31"
                aria-label={label}
                leftSectionWidth={44}
                leftSection={<Text size="xs">{label}</Text>}
                {...field(edge)}
              />
            );
          })}
          <Checkbox
            size="xs"
            label={words.pinned}
            checked={typed.pinned ?? false}
            onChange={({ target }) => narrow({ pinned: target.checked || undefined })}
          />
        </Group>
      </Stack>
      <Loaded answer={answer}>
        {() => (
          <Paper withBorder style={{ overflow: 'hidden' }}>
            <Group px="md" py={8} mih={47} style={{ borderBottom: '1px solid var(--mantine-color-default-border)' }}>
              <Checkbox
                size="xs"
                aria-label={words.selectPage}
                checked={chosen.length > 0}
                indeterminate={chosen.length > 0 && chosen.length < memories.length}
                onChange={() => setTicked(chosen.length ? [] : memories.map(({ id }) => id))}
              />
              <Text size="sm" c="dimmed" role="status" mr="auto">
                {chosen.length ? words.selected(chosen.length) : words.memoryCount(total)}
              </Text>
              {chosen.length > 0 && <MemoryActions memories={chosen} />}
            </Group>
            {memories.map((memory) => (
              <Group
                key={memory.id}
                className="row"
                data-id={memory.id}
                data-chosen={chosen.includes(memory)}
                px="md"
                py="sm"
                wrap="nowrap"
                align="start"
              >
                <Checkbox
                  size="xs"
                  mt={3}
                  aria-label={`${words.select}: ${memory.content.slice(0, 80)}`}
                  checked={chosen.includes(memory)}
                  onChange={() => toggle(memory.id)}
                />
                <MemorySummary memory={memory} found={found} />
              </Group>
            ))}
            {!total && <Empty>{filters === AT_FIRST ? words.noMemories : words.noMatch}</Empty>}
          </Paper>
        )}
      </Loaded>
      {answer.data && !answer.isPlaceholderData && !total && found.length > 0 && <Closest filters={filters} />}
      <Pages
        pages={total / PAGE_SIZE}
        page={page}
        onChange={(next) => {
          setPage(next);
          scrollTo(0, 0);
        }}
      />
      {adding && <MemoryForm onClose={adder.close} />}
    </Stack>
  );
}
