import { Anchor, Badge, Button, Group, Paper, Stack, Table, Text, TextInput } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { UNFILED } from '../../../src/records.ts';
import { act } from '../actions.tsx';
import { call, useAnswer } from '../api.ts';
import { AssignDialog } from '../parts/assign-dialog.tsx';
import { FormDialog, Heading, Loaded, Note } from '../parts/basics.tsx';
import { isOwnProject, type Project, ProjectSelect, useProjects } from '../parts/project-select.tsx';
import { useWords } from '../preferences.ts';
import { hrefTo } from '../route.ts';

interface DialogProps {
  project: Project;
  onClose(): void;
}

function Rename({ project, onClose }: DialogProps): ReactNode {
  const words = useWords();
  const [name, setName] = useState(project.name);
  return (
    <FormDialog
      title={words.rename}
      action={words.save}
      ready={Boolean(name.trim())}
      onSubmit={() => act(call('renameProject', { project: project.id, name }))}
      onClose={onClose}
    >
      <TextInput label={words.name} value={name} onChange={({ target }) => setName(target.value)} data-autofocus />
    </FormDialog>
  );
}

function Merge({ project, onClose }: DialogProps): ReactNode {
  const words = useWords();
  const [into, setInto] = useState<string>();
  return (
    <FormDialog
      title={words.merge}
      action={words.merge}
      danger
      ready={Boolean(into)}
      onSubmit={() => act(call('mergeProject', { project: project.id, into: into! }))}
      onClose={onClose}
    >
      <ProjectSelect
        label={words.mergeInto(project.name)}
        description={words.noWayBack}
        value={into}
        onChange={setInto}
        only={(other) => isOwnProject(other) && other.id !== project.id}
        data-autofocus
      />
    </FormDialog>
  );
}

function Row({ project }: { project: Project }): ReactNode {
  const words = useWords();
  const { nameOf } = useProjects();
  const [open, setOpen] = useState<'rename' | 'merge' | 'assign'>();
  const { id, excluded, memories, turns, linked } = project;
  const onClose = (): void => setOpen(undefined);
  const button = (label: string, onClick: () => unknown): ReactNode => (
    <Button size="xs" variant="default" onClick={onClick}>
      {label}
    </Button>
  );
  return (
    <Table.Tr>
      <Table.Td>
        <Group gap="xs">
          <Anchor size="sm" fw={600} href={hrefTo({ page: 'memories', project: id })}>
            {nameOf(id)}
          </Anchor>
          {excluded && <Badge color="red">{words.excluded}</Badge>}
        </Group>
        <Text size="xs" c="dimmed" className="prose">
          {isOwnProject(project) && [id, ...linked].join('\n')}
        </Text>
      </Table.Td>
      <Table.Td ta="right">{memories.toLocaleString()}</Table.Td>
      <Table.Td ta="right">{turns.toLocaleString()}</Table.Td>
      <Table.Td>
        <Group gap={6} justify="end">
          {isOwnProject(project) && (
            <>
              {button(words.rename, () => setOpen('rename'))}
              {button(words.merge, () => setOpen('merge'))}
              {button(excluded ? words.include : words.exclude, () =>
                act(call('excludeProject', { project: id, excluded: !excluded })),
              )}
            </>
          )}
          {id === UNFILED && turns > 0 && button(words.assignAll, () => setOpen('assign'))}
        </Group>
        {open === 'rename' && <Rename project={project} onClose={onClose} />}
        {open === 'merge' && <Merge project={project} onClose={onClose} />}
        {open === 'assign' && <AssignDialog onClose={onClose} />}
      </Table.Td>
    </Table.Tr>
  );
}

export function Projects(): ReactNode {
  const words = useWords();
  return (
    <Stack>
      <Heading title={words.pages.projects} />
      <Loaded answer={useAnswer('projects', {})}>
        {(projects) => (
          <Paper withBorder>
            <Table.ScrollContainer minWidth={560} type="native">
              <Table verticalSpacing="sm" horizontalSpacing="md" tabularNums>
                <Table.Thead>
                  <Table.Tr>
                    <Table.Th>{words.name}</Table.Th>
                    <Table.Th ta="right">{words.activeMemories}</Table.Th>
                    <Table.Th ta="right">{words.turns}</Table.Th>
                    <Table.Td />
                  </Table.Tr>
                </Table.Thead>
                <Table.Tbody>
                  {projects.map((project) => (
                    <Row key={project.id} project={project} />
                  ))}
                </Table.Tbody>
              </Table>
            </Table.ScrollContainer>
          </Paper>
        )}
      </Loaded>
      <Note>{words.projectsHint}</Note>
    </Stack>
  );
}
