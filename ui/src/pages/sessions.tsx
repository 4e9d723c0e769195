import { Box, Button, Grid, Group, Paper, Stack, Text, TextInput, Timeline, UnstyledButton } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { type ReactNode, useState } from 'react';
import { UNFILED } from '../../../src/records.ts';
import { type Output, useAnswer } from '../api.ts';
import { AssignDialog } from '../parts/assign-dialog.tsx';
import { Empty, Heading, Loaded, Note, Pages } from '../parts/basics.tsx';
import { Injection } from '../parts/injection.tsx';
import { ProjectSelect, useLikelyProject, useProjects } from '../parts/project-select.tsx';
import { Turns } from '../parts/turns.tsx';
import { timeOf, useWords } from '../preferences.ts';
import { hrefTo, useRoute } from '../route.ts';

const SESSIONS_A_PAGE = 15;
const ENTRIES_A_PAGE = 30;

type Session = Output<'sessions'>['sessions'][number];

function TryPrompt({ suggested }: { suggested: string | undefined }): ReactNode {
  const words = useWords();
  const likely = useLikelyProject(suggested);
  const [project = likely, setProject] = useState<string>();
  const [typed, setTyped] = useState('');
  const [text, setText] = useState('');
  const answer = useAnswer('why', { text }, { project, enabled: Boolean(text) });
  return (
    <Paper withBorder p="md" component="section" aria-label={words.tryTitle}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          setText(typed.trim());
        }}
      >
        <Group gap="xs" align="end">
          <TextInput
            label={words.tryTitle}
            placeholder={words.tryHint}
            flex="1 1 260px"
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
          />
          <ProjectSelect aria-label={words.project} w={200} value={project} onChange={setProject} />
          <Button type="submit">{words.tryIt}</Button>
        </Group>
      </form>
      {text && (
        <Box mt="sm">
          <Loaded answer={answer}>{(explanation) => <Injection {...explanation} />}</Loaded>
        </Box>
      )}
    </Paper>
  );
}

function Opening({ turn }: { turn: string }): ReactNode {
  return (
    <Loaded answer={useAnswer('conversation', { id: turn, around: 12 })}>
      {({ turns }) => <Turns turns={turns} />}
    </Loaded>
  );
}

function SessionTimeline({ id, session }: { id: string; session: Session | undefined }): ReactNode {
  const words = useWords();
  const [page, setPage] = useState(1);
  const [assigning, assigner] = useDisclosure();
  const answer = useAnswer('timeline', { session: id, limit: ENTRIES_A_PAGE, offset: (page - 1) * ENTRIES_A_PAGE });
  return (
    <Loaded answer={answer}>
      {({ entries, more }) => (
        <Stack>
          {session?.project === UNFILED && session.turns > 0 && (
            <Button variant="light" onClick={assigner.open}>
              {words.assign}
            </Button>
          )}
          {assigning && <AssignDialog session={id} onClose={assigner.close} />}
          {!entries.length && <Note>{words.notLogged}</Note>}
          {!entries.length && session?.first_turn && <Opening turn={session.first_turn} />}
          <Timeline bulletSize={14} lineWidth={2}>
            {entries.map((entry) => (
              <Timeline.Item key={entry.n}>
                <Text size="sm" fw={600} mt={-3} mb={2} className="prose">
                  {entry.prompt ?? (entry.moment === 'prompt' ? words.promptNotKept : words.moments[entry.moment])}
                </Text>
                <Injection {...entry} when={timeOf(entry.at)} />
              </Timeline.Item>
            ))}
          </Timeline>
          <Pages pages={page + Number(more)} page={page} onChange={setPage} />
        </Stack>
      )}
    </Loaded>
  );
}

export function Sessions(): ReactNode {
  const words = useWords();
  const { nameOf } = useProjects();
  const { project, session: named } = useRoute();
  const [page, setPage] = useState(1);
  const answer = useAnswer(
    'sessions',
    { all: !project, limit: SESSIONS_A_PAGE, offset: (page - 1) * SESSIONS_A_PAGE },
    { project, smooth: true },
  );
  const shown = named ?? answer.data?.sessions[0]?.id;
  const session = answer.data?.sessions.find(({ id }) => id === shown);
  if (page > 1 && answer.data && !answer.isPlaceholderData && !answer.data.total) setPage(1);

  return (
    <Stack>
      <Heading title={words.pages.sessions} />
      <TryPrompt suggested={project ?? session?.project} />
      <Loaded answer={answer}>
        {({ sessions, total }) =>
          shown ? (
            <Grid>
              <Grid.Col span={{ base: 12, md: 4 }}>
                <Paper withBorder mb="xs" style={{ overflow: 'hidden' }}>
                  {sessions.map(({ id, title, project, at, turns, tokens }) => (
                    <UnstyledButton
                      key={id}
                      component="a"
                      href={hrefTo({ session: id })}
                      className="row"
                      data-chosen={id === shown}
                      aria-current={id === shown}
                      display="block"
                      px="md"
                      py="sm"
                    >
                      <Text size="sm" fw={500} lineClamp={2} mb={2} style={{ overflowWrap: 'anywhere' }}>
                        {title ?? words.moments.brief}
                      </Text>
                      <Text size="xs" c="dimmed">
                        {nameOf(project)} · {timeOf(at)}
                      </Text>
                      <Text size="xs" c="dimmed">
                        {[turns > 0 && words.turnCount(turns), tokens > 0 && words.tokenCount(tokens)]
                          .filter(Boolean)
                          .join(' · ')}
                      </Text>
                    </UnstyledButton>
                  ))}
                </Paper>
                <Pages pages={total / SESSIONS_A_PAGE} page={page} onChange={setPage} />
              </Grid.Col>
              <Grid.Col span={{ base: 12, md: 8 }}>
                <Paper withBorder p="lg">
                  <SessionTimeline key={shown} id={shown} session={session} />
                </Paper>
              </Grid.Col>
            </Grid>
          ) : (
            <Empty>{words.noSessions}</Empty>
          )
        }
      </Loaded>
    </Stack>
  );
}
