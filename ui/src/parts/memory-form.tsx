import { Group, Select, TagsInput, Textarea } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import type { MemoryRecord } from '../../../src/engine/views.ts';
import { LIMITS } from '../../../src/limits.ts';
import { GLOBAL, MEMORY_TYPES, type MemoryType } from '../../../src/records.ts';
import { act, tell } from '../actions.tsx';
import { call } from '../api.ts';
import { useWords } from '../preferences.ts';
import { useRoute } from '../route.ts';
import { FormDialog } from './basics.tsx';
import { ProjectSelect, useLikelyProject } from './project-select.tsx';

/** Edits `memory`, or without one adds a new one. */
export function MemoryForm({ memory, onClose }: { memory?: MemoryRecord; onClose(): void }): ReactNode {
  const words = useWords();
  const [content, setContent] = useState(memory?.content ?? '');
  const [type, setType] = useState<MemoryType | undefined>(memory?.type);
  // Tags that are left alone follow the new words.
  const [tags, setTags] = useState<string[]>();
  const likely = useLikelyProject(useRoute().project);
  const [project = likely, setProject] = useState<string>();

  async function save(): Promise<unknown> {
    if (memory) return act(call('update', { id: memory.id, content, type, tags }));
    const saved = await act(call('remember', { content, type, tags, global: project === GLOBAL }, project));
    const replaced = saved?.replaced.map((old) => old.content).join(' ');
    if (saved) tell(replaced ? words.savedReplacing(replaced) : saved.action === 'saved' ? words.saved : words.known);
    return saved;
  }

  const length = content.trim().length;
  const tooLong = length > LIMITS.memoryCharacters;
  return (
    <FormDialog
      title={memory ? words.edit : words.add}
      action={words.save}
      ready={length > 0 && !tooLong}
      onSubmit={save}
      onClose={onClose}
    >
      <Textarea
        label={words.content}
        value={content}
        onChange={(event) => setContent(event.target.value)}
        error={tooLong && `${length} / ${LIMITS.memoryCharacters}`}
        autosize
        minRows={3}
        maxRows={14}
        data-autofocus
      />
      <Group grow align="start">
        <Select
          label={words.type}
          data={MEMORY_TYPES.map((value) => ({ value, label: words.types[value] }))}
          value={type ?? null}
          onChange={(chosen) => setType(chosen ?? undefined)}
          allowDeselect={!memory}
        />
        {!memory && (
          <ProjectSelect
            label={words.project}
            value={project}
            onChange={setProject}
            only={({ excluded }) => !excluded}
          />
        )}
      </Group>
      <TagsInput
        label={words.tags}
        value={tags ?? memory?.tags ?? []}
        onChange={setTags}
        maxTags={LIMITS.tags}
        splitChars={[',', '，']}
      />
    </FormDialog>
  );
}
