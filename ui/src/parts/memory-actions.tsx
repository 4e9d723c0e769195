import { Button, type ButtonProps, Group, Text } from '@mantine/core';
import { type Icon, IconArchive, IconArrowBackUp, IconFolderSymlink, IconPin, IconTrash } from '@tabler/icons-react';
import { type ReactNode, useState } from 'react';
import type { MemoryRecord } from '../../../src/engine/views.ts';
import { act, actUndoably, tell } from '../actions.tsx';
import { call, type Input, type Output } from '../api.ts';
import { useWords } from '../preferences.ts';
import { FormDialog } from './basics.tsx';
import { ProjectSelect } from './project-select.tsx';

export const mark = (memories: MemoryRecord[], as: Input<'mark'>['as']): Promise<boolean> =>
  actUndoably(call('mark', { ids: memories.map(({ id }) => id), as }));

export const togglePin = (memories: MemoryRecord[]): Promise<boolean> =>
  mark(memories, memories.every(({ pinned }) => pinned) ? 'unpinned' : 'pinned');

export function Action({ icon: Shape, ...rest }: ButtonProps & { icon: Icon; onClick(): void }): ReactNode {
  return <Button size="xs" variant="default" leftSection={<Shape size={14} />} {...rest} />;
}

interface Props {
  memories: MemoryRecord[];
  /** Called before the page refreshes, when they are no longer there to be asked for. */
  onForgotten?(): void;
  children?: ReactNode;
}

/** What can be done to one memory or to many. */
export function MemoryActions({ memories, onForgotten, children }: Props): ReactNode {
  const words = useWords();
  const ids = memories.map(({ id }) => id);
  const [moving, setMoving] = useState<{ to?: string }>();
  const [doomed, setDoomed] = useState<Output<'forgetMany'>>();

  async function forget(): Promise<void> {
    const erased = await call('forgetMany', { ids });
    onForgotten?.();
    tell(words.forgotten(erased.memories));
  }

  return (
    <Group gap={6}>
      {children}
      <Action icon={IconPin} onClick={() => togglePin(memories)}>
        {memories.every(({ pinned }) => pinned) ? words.unpin : words.pin}
      </Action>
      {memories.some(({ status }) => status === 'active') && (
        <Action icon={IconArchive} onClick={() => mark(memories, 'archived')}>
          {words.archive}
        </Action>
      )}
      {memories.some(({ status }) => status !== 'active') && (
        <Action icon={IconArrowBackUp} onClick={() => mark(memories, 'active')}>
          {words.restore}
        </Action>
      )}
      <Action icon={IconFolderSymlink} onClick={() => setMoving({})}>
        {words.move}
      </Action>
      <Action
        icon={IconTrash}
        c="red"
        onClick={async () => setDoomed(await act(call('forgetMany', { ids, dryRun: true })))}
      >
        {words.forget}
      </Action>
      {moving && (
        <FormDialog
          title={words.move}
          action={words.move}
          ready={Boolean(moving.to)}
          onSubmit={() => actUndoably(call('move', { ids, to: moving.to! }))}
          onClose={() => setMoving(undefined)}
        >
          <ProjectSelect
            label={words.moveTo}
            value={moving.to}
            onChange={(to) => setMoving({ to })}
            only={({ excluded }) => !excluded}
            data-autofocus
          />
        </FormDialog>
      )}
      {doomed && (
        <FormDialog
          title={words.forgetTitle}
          action={words.forget}
          danger
          onSubmit={() => act(forget().then(() => true))}
          onClose={() => setDoomed(undefined)}
        >
          <Text size="sm">{words.forgetWarning(doomed.memories, doomed.turns)}</Text>
        </FormDialog>
      )}
    </Group>
  );
}
