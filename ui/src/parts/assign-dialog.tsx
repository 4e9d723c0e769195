import { Autocomplete } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { act, tell } from '../actions.tsx';
import { call } from '../api.ts';
import { useWords } from '../preferences.ts';
import { FormDialog } from './basics.tsx';
import { isOwnProject, useProjects } from './project-select.tsx';

/** Files one unfiled session, or all, under a project. A name that is new makes one. */
export function AssignDialog({ session, onClose }: { session?: string; onClose(): void }): ReactNode {
  const words = useWords();
  const [to, setTo] = useState('');
  const names = new Set(
    useProjects()
      .projects.filter(isOwnProject)
      .map(({ name }) => name),
  );

  async function assign(): Promise<unknown> {
    const filed = await act(call('assign', { to, sessions: session ? [session] : undefined }));
    if (filed) tell(words.filed(filed.sessions));
    return filed;
  }

  return (
    <FormDialog
      title={session ? words.assign : words.assignAll}
      action={words.save}
      ready={Boolean(to.trim())}
      onSubmit={assign}
      onClose={onClose}
    >
      <Autocomplete
        label={words.project}
        description={words.noWayBack}
        data={[...names]}
        value={to}
        onChange={setTo}
        data-autofocus
      />
    </FormDialog>
  );
}
