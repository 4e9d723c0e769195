import { Alert, Button, Center, Group, Loader, Modal, Pagination, Stack, Text, Title } from '@mantine/core';
import type { UseQueryResult } from '@tanstack/react-query';
import { type ReactNode, useEffect, useState } from 'react';
import { Disconnected } from '../api.ts';
import { useWords } from '../preferences.ts';

export function Loaded<Data>({
  answer,
  children,
}: {
  answer: UseQueryResult<Data>;
  children(data: Data): ReactNode;
}): ReactNode {
  const words = useWords();
  if (answer.error)
    return (
      <Alert color="red">{answer.error instanceof Disconnected ? words.disconnected : answer.error.message}</Alert>
    );
  if (answer.data !== undefined) return children(answer.data);
  return (
    <Center p="xl">
      <Loader size="sm" />
    </Center>
  );
}

export function Heading({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <Group justify="space-between" mih={36}>
      <Title order={1} size="h3">
        {title}
      </Title>
      {children}
    </Group>
  );
}

export function Section({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <Stack gap="xs" component="section" aria-label={title}>
      <Title order={3} size="sm">
        {title}
      </Title>
      {children}
    </Stack>
  );
}

export function Note({ children }: { children: ReactNode }): ReactNode {
  return (
    <Text size="sm" c="dimmed" className="prose">
      {children}
    </Text>
  );
}

export function Empty({ children }: { children: ReactNode }): ReactNode {
  return (
    <Text c="dimmed" ta="center" p={48}>
      {children}
    </Text>
  );
}

export function Pages({
  pages,
  page,
  onChange,
}: {
  pages: number;
  page: number;
  onChange(page: number): void;
}): ReactNode {
  const words = useWords();
  return (
    <Pagination
      total={Math.ceil(pages)}
      value={page}
      onChange={onChange}
      size="sm"
      hideWithOnePage
      getItemProps={(n) => ({ 'aria-label': words.page(n) })}
      getControlProps={(control) => ({ 'aria-label': control === 'next' ? words.next : words.previous })}
    />
  );
}

interface DialogProps {
  title: string;
  onClose(): void;
  children: ReactNode;
}

/** Open for as long as it is rendered, so that each opening starts afresh. */
export function Dialog({ title, onClose, children }: DialogProps): ReactNode {
  const [opener] = useState(document.activeElement as HTMLElement | null);
  useEffect(() => () => opener?.focus(), [opener]);
  return (
    <Modal
      opened
      title={title}
      onClose={onClose}
      size="lg"
      zIndex={250}
      closeButtonProps={{ 'aria-label': useWords().close }}
      styles={{ title: { fontWeight: 650 } }}
    >
      {children}
    </Modal>
  );
}

interface FormProps extends DialogProps {
  action: string;
  danger?: boolean;
  ready?: boolean;
  /** Resolves to something truthy if it worked. If not, the dialog stays, with what was typed. */
  onSubmit(): Promise<unknown>;
}

export function FormDialog({ action, danger, ready = true, onSubmit, children, ...dialog }: FormProps): ReactNode {
  const [busy, setBusy] = useState(false);
  async function submit(): Promise<void> {
    if (busy || !ready) return;
    setBusy(true);
    if (await onSubmit()) dialog.onClose();
    setBusy(false);
  }
  return (
    <Dialog {...dialog}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          void submit();
        }}
        onKeyDown={(event) => event.key === 'Enter' && (event.ctrlKey || event.metaKey) && submit()}
      >
        <Stack>
          {children}
          <Group justify="end" gap="xs">
            <Button variant="default" onClick={dialog.onClose}>
              {useWords().cancel}
            </Button>
            <Button type="submit" color={danger ? 'red' : undefined} loading={busy} disabled={!ready}>
              {action}
            </Button>
          </Group>
        </Stack>
      </form>
    </Dialog>
  );
}
