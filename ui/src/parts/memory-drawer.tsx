import { Anchor, Button, Drawer, Stack, Text, Timeline } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { IconPencil } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { shortId } from '../../../src/records.ts';
import { act } from '../actions.tsx';
import { call, type Output, useAnswer } from '../api.ts';
import { timeOf, useWords } from '../preferences.ts';
import { go, hrefTo } from '../route.ts';
import { Loaded, Note, Section } from './basics.tsx';
import { LinkGraph } from './link-graph.tsx';
import { Action, MemoryActions } from './memory-actions.tsx';
import { MemoryForm } from './memory-form.tsx';
import { MemoryFacts } from './memory-summary.tsx';
import { Turns } from './turns.tsx';

type Shown = Output<'show'>;

const close = (): void => go({ memory: undefined });

function Source({ memory }: { memory: Shown }): ReactNode {
  const words = useWords();
  const [widened, { open: widen }] = useDisclosure();
  const round = useAnswer('conversation', { id: memory.id, around: 6 }, { enabled: widened }).data?.turns;
  return (
    <Section title={words.source}>
      <Note>{[words.origins[memory.origin], !memory.turns.length && words.noSource].filter(Boolean).join(' · ')}</Note>
      <Turns turns={widened && round?.length ? round : memory.turns} />
      {memory.turns.length > 0 && !widened && (
        <Anchor component="button" size="sm" ta="left" onClick={widen}>
          {words.moreContext}
        </Anchor>
      )}
    </Section>
  );
}

function Versions({ memory }: { memory: Shown }): ReactNode {
  const words = useWords();
  return (
    <Section title={words.versions}>
      <Timeline bulletSize={10} lineWidth={2}>
        {memory.history
          .map(({ kind, at, before: { content } }, step) => (
            <Timeline.Item key={step} mt={0} pb="xs">
              <Text size="sm" lh={1} mb={6}>
                {words.changes[kind]}{' '}
                <Text span size="xs" c="dimmed">
                  {timeOf(at)}
                </Text>
              </Text>
              {content && <Note>{`${words.was}: ${content}`}</Note>}
              {content && content !== memory.content && (
                <Button
                  size="compact-xs"
                  variant="light"
                  onClick={() => act(call('update', { id: memory.id, content }))}
                >
                  {words.useVersion}
                </Button>
              )}
            </Timeline.Item>
          ))
          .reverse()}
      </Timeline>
    </Section>
  );
}

function Injections({ injections }: Pick<Output<'trace'>, 'injections'>): ReactNode {
  const words = useWords();
  return (
    <Section title={words.injected}>
      {!injections.length && <Note>{words.neverInjected}</Note>}
      {injections.map(({ session, at, moment, prompt, reason }) => (
        <div key={`${session} ${at} ${moment}`}>
          <Anchor
            size="sm"
            lineClamp={2}
            className="prose"
            href={hrefTo({ page: 'sessions', session, memory: undefined })}
          >
            {prompt ?? words.moments[moment]}
          </Anchor>
          <Text size="xs" c="dimmed">
            {timeOf(at)} · {words.reasons[reason] ?? reason}
          </Text>
        </div>
      ))}
    </Section>
  );
}

function Details({ memory }: { memory: Shown }): ReactNode {
  const words = useWords();
  const [editing, editor] = useDisclosure();
  const trace = useAnswer('trace', { id: memory.id }).data;
  const others = new Map([...(trace?.linked ?? []), ...memory.replaced].map((other) => [other.id, other]));
  return (
    <Stack gap="xl">
      <Stack gap="sm">
        <Text size="lg" className="prose">
          {memory.content}
        </Text>
        <MemoryFacts memory={memory} />
        <MemoryActions memories={[memory]} onForgotten={close}>
          <Action icon={IconPencil} variant="filled" onClick={editor.open}>
            {words.edit}
          </Action>
        </MemoryActions>
      </Stack>
      <Source memory={memory} />
      {others.size > 0 && (
        <Section title={words.links}>
          <LinkGraph memory={memory} others={[...others.values()]} />
        </Section>
      )}
      {trace && <Injections injections={trace.injections} />}
      {memory.history.length > 0 && <Versions memory={memory} />}
      {editing && <MemoryForm memory={memory} onClose={editor.close} />}
    </Stack>
  );
}

export function MemoryDrawer({ id }: { id: string | undefined }): ReactNode {
  const words = useWords();
  const shown = useAnswer('show', { id: id ?? '' }, { enabled: Boolean(id) });
  // Escape reaches every open dialog, and should close only the top one.
  const closeIfOnTop = (): unknown => document.querySelectorAll('[role=dialog]').length < 2 && close();
  return (
    <Drawer
      opened={Boolean(id)}
      onClose={closeIfOnTop}
      position="right"
      size={620}
      padding="lg"
      title={`${words.memory} #${shortId(id ?? '')}`}
      overlayProps={{ backgroundOpacity: 0.25 }}
      transitionProps={{ duration: 120, exitDuration: 0 }}
      closeButtonProps={{ 'aria-label': words.close }}
    >
      {id && <Loaded answer={shown}>{(memory) => <Details key={memory.id} memory={memory} />}</Loaded>}
    </Drawer>
  );
}
