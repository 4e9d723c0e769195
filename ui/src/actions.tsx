// Every change goes through here, so that each refreshes the page, reports its failure, and offers its undo.
import { Button, Group, Text } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { call, Disconnected, queries } from './api.ts';
import { currentWords } from './preferences.ts';

const steps: string[] = [];

/** Resolves to the result once the page shows it, or to undefined if it failed. */
export async function act<Result>(work: Promise<Result>): Promise<Result | undefined> {
  try {
    return await work;
  } catch (error) {
    const message = error instanceof Disconnected ? currentWords().disconnected : (error as Error).message;
    notifications.show({ color: 'red', message, autoClose: 10_000 });
    return undefined;
  } finally {
    await queries.invalidateQueries();
  }
}

export function tell(message: string): void {
  notifications.show({ message });
}

export async function undo(step: string | undefined = steps.at(-1)): Promise<void> {
  const words = currentWords();
  if (!step || !steps.includes(step)) return tell(words.nothingToUndo);
  steps.splice(steps.indexOf(step), 1);
  notifications.hide(step);
  if (await act(call('undo', { step }))) tell(words.undone);
}

export async function actUndoably(
  work: Promise<{ changed: number; step: string | null }>,
  message: (changed: number) => string = currentWords().changed,
): Promise<boolean> {
  // Noted before the page refreshes, so that a quick undo takes back this step and not the one before.
  const done = await act(
    work.then((result) => {
      if (result.step) steps.push(result.step);
      return result;
    }),
  );
  if (!done) return false;
  const { step, changed } = done;
  notifications.clean();
  if (step && !steps.includes(step)) return true;
  notifications.show({
    id: step ?? undefined,
    autoClose: 8000,
    message: (
      <Group justify="space-between" wrap="nowrap">
        <Text size="sm">{message(changed)}</Text>
        {step && (
          <Button size="compact-sm" variant="light" onClick={() => undo(step)}>
            {currentWords().undo}
          </Button>
        )}
      </Group>
    ),
  });
  return true;
}
