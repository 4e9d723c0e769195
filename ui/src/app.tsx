import { ActionIcon, AppShell, Badge, Box, Burger, Button, Group, Kbd, NavLink, Table } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import {
  IconChartAreaLine,
  IconChecklist,
  IconFolders,
  IconKeyboard,
  IconMessages,
  IconMoon,
  IconNotes,
  IconSun,
} from '@tabler/icons-react';
import { lazy, type ReactNode, Suspense, useEffect } from 'react';
import { undo } from './actions.tsx';
import { stepFocus, useKeys } from './keys.ts';
import { Memories } from './pages/memories.tsx';
import { Projects } from './pages/projects.tsx';
import { Review, useReview } from './pages/review.tsx';
import { Sessions } from './pages/sessions.tsx';
import { Dialog } from './parts/basics.tsx';
import { MemoryDrawer } from './parts/memory-drawer.tsx';
import { ProjectSelect } from './parts/project-select.tsx';
import { prefer, usePreferences, useWords } from './preferences.ts';
import { go, hrefTo, PAGES, useRoute } from './route.ts';

// The charts are half of the app's code.
const Overview = lazy(async () => ({ default: (await import('./pages/overview.tsx')).Overview }));

const VIEWS = {
  memories: [IconNotes, Memories],
  review: [IconChecklist, Review],
  sessions: [IconMessages, Sessions],
  projects: [IconFolders, Projects],
  overview: [IconChartAreaLine, Overview],
} as const;

function Shortcuts({ onClose }: { onClose(): void }): ReactNode {
  const words = useWords();
  return (
    <Dialog title={words.shortcuts} onClose={onClose}>
      <Table
        data={{
          body: words.keys.map(([keys, does]) => [
            <Group key={keys} gap={4} wrap="nowrap">
              {keys.split(' ').map((key) => (
                <Kbd key={key}>{key}</Kbd>
              ))}
            </Group>,
            does,
          ]),
        }}
      />
    </Dialog>
  );
}

export function App(): ReactNode {
  const words = useWords();
  const { language, scheme } = usePreferences();
  const { page, project, memory } = useRoute();
  const [menuIsOpen, menu] = useDisclosure();
  const [helpIsOpen, help] = useDisclosure();
  const { waiting } = useReview();
  const View = VIEWS[page][1];

  useEffect(() => {
    document.documentElement.lang = words.locale;
    document.title = `${words.pages[page]} · Stet`;
  }, [words, page]);
  useKeys({
    ...Object.fromEntries(PAGES.map((each) => [each[0]!.toUpperCase(), () => go({ page: each })])),
    '?': help.open,
    u: () => undo(),
    j: () => stepFocus(1),
    k: () => stepFocus(-1),
  });

  return (
    <AppShell
      header={{ height: 56 }}
      navbar={{ width: 200, breakpoint: 'sm', collapsed: { mobile: !menuIsOpen } }}
      padding="lg"
    >
      <AppShell.Header>
        <Group h="100%" px="md" gap="xs" wrap="nowrap">
          <Burger opened={menuIsOpen} onClick={menu.toggle} hiddenFrom="sm" size="sm" aria-label={words.menu} />
          <Box className="wordmark" w={{ sm: 194 }} px={6}>
            stet
          </Box>
          <ProjectSelect
            aria-label={words.project}
            withAll
            value={project}
            onChange={(chosen) => go({ project: chosen, session: undefined })}
            w={260}
            mr="auto"
          />
          <Button
            variant="subtle"
            color="gray"
            px="xs"
            flex="none"
            onClick={() => prefer('language', language === 'en' ? 'zh' : 'en')}
          >
            {words.otherLanguage}
          </Button>
          <ActionIcon
            variant="subtle"
            color="gray"
            size="lg"
            aria-label={words.switchScheme}
            onClick={() => prefer('scheme', scheme === 'dark' ? 'light' : 'dark')}
          >
            {scheme === 'dark' ? <IconSun size={19} /> : <IconMoon size={19} />}
          </ActionIcon>
          <ActionIcon
            variant="subtle"
            color="gray"
            size="lg"
            visibleFrom="sm"
            aria-label={words.shortcuts}
            onClick={help.open}
          >
            <IconKeyboard size={19} />
          </ActionIcon>
        </Group>
      </AppShell.Header>
      <AppShell.Navbar p="sm">
        {PAGES.map((each) => {
          const Icon = VIEWS[each][0];
          return (
            <NavLink
              key={each}
              href={hrefTo({ page: each })}
              label={words.pages[each]}
              active={each === page}
              aria-current={each === page ? 'page' : undefined}
              leftSection={<Icon size={18} />}
              rightSection={
                each === 'review' && waiting > 0 && <Badge color="orange">{waiting.toLocaleString()}</Badge>
              }
              onClick={menu.close}
              bdrs="md"
              fw={500}
            />
          );
        })}
      </AppShell.Navbar>
      <AppShell.Main>
        <Box maw={1160} mx="auto">
          <Suspense>
            <View key={project} />
          </Suspense>
        </Box>
      </AppShell.Main>
      <MemoryDrawer id={memory} />
      {helpIsOpen && <Shortcuts onClose={help.close} />}
    </AppShell>
  );
}
