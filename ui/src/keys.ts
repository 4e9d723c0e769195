import { useWindowEvent } from '@mantine/hooks';

const TYPING = 'input:not([type=checkbox], [type=radio]), textarea, select';

/** Single keys that act on the page, unless the person is typing or a dialog covers it. */
export function useKeys(actions: Record<string, (() => unknown) | undefined>): void {
  useWindowEvent('keydown', (event) => {
    const action = actions[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if ((event.target as Element).matches(TYPING) || document.querySelector('[role=dialog]')) return;
    event.preventDefault();
    // A key that is held may move through a list, but must not settle a whole queue.
    if (!event.repeat || 'jk'.includes(event.key)) action();
  });
}

/** Moves the focus along the page's rows. */
export function stepFocus(by: 1 | -1): void {
  const rows = [...document.querySelectorAll<HTMLElement>('main .row')];
  const at = rows.findIndex((row) => row.contains(document.activeElement));
  const next = rows[Math.max(0, at + by)];
  (next?.querySelector('a') ?? next)?.focus();
}

export const focusedRow = (): string | undefined => document.activeElement?.closest<HTMLElement>('.row')?.dataset.id;
