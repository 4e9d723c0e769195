import { Select, type SelectProps } from '@mantine/core';
import { IconFolder } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { GLOBAL, UNFILED } from '../../../src/records.ts';
import { type Output, useAnswer } from '../api.ts';
import { useWords } from '../preferences.ts';

export type Project = Output<'projects'>[number];

export const isOwnProject = ({ id }: Project): boolean => id !== GLOBAL && id !== UNFILED;

export function useProjects(): { projects: Project[]; nameOf(id: string): string } {
  const words = useWords();
  const projects = useAnswer('projects', {}).data ?? [];
  const nameOf = (id: string): string =>
    id === GLOBAL || id === UNFILED ? words[id] : (projects.find((project) => project.id === id)?.name ?? id);
  return { projects, nameOf };
}

/** The chosen project, or else the one that `stet ui` was run in, or else any. */
export function useLikelyProject(chosen: string | undefined): string {
  const own = useProjects().projects.filter((project) => isOwnProject(project) && !project.excluded);
  return chosen ?? (own.find(({ current }) => current) ?? own[0])?.id ?? GLOBAL;
}

interface Props extends Omit<SelectProps, 'value' | 'onChange'> {
  value: string | undefined;
  onChange(project: string | undefined): void;
  withAll?: boolean;
  only?(project: Project): boolean;
}

/** No project's id is blank. */
const ALL = ' ';

export function ProjectSelect({ value, onChange, withAll, only = () => true, ...rest }: Props): ReactNode {
  const words = useWords();
  const { projects, nameOf } = useProjects();
  const options = projects.filter(only).map(({ id, name }) => ({
    value: id,
    // Two folders called "api" are two projects.
    label: projects.some((other) => other.id !== id && other.name === name) ? id : nameOf(id),
  }));
  return (
    <Select
      searchable
      allowDeselect={false}
      leftSection={<IconFolder size={16} />}
      data={withAll ? [{ value: ALL, label: words.allProjects }, ...options] : options}
      value={value ?? (withAll ? ALL : null)}
      onChange={(chosen) => onChange(chosen?.trim() ? chosen : undefined)}
      onFocus={(event) => event.target.select()}
      {...rest}
    />
  );
}
