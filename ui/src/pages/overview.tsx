import { AreaChart, BarChart, DonutChart } from '@mantine/charts';
import { Alert, ColorSwatch, Group, Paper, SegmentedControl, SimpleGrid, Stack, Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { MEMORY_TYPES, STATUSES } from '../../../src/records.ts';
import { type Output, useAnswer } from '../api.ts';
import { Heading, Loaded, Section } from '../parts/basics.tsx';
import { TYPE_COLOURS } from '../parts/memory-summary.tsx';
import { useWords } from '../preferences.ts';
import { useRoute } from '../route.ts';
import { useReview } from './review.tsx';

const SPANS = [7, 30, 90];
const STATUS_COLOURS = { active: 'teal.6', superseded: 'indigo.4', archived: 'gray.5', withdrawn: 'red.4' };

function Panel({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <Paper withBorder p="md">
      <Section title={title}>{children}</Section>
    </Paper>
  );
}

function Line({ label, value, colour }: { label: string; value: string | number; colour?: string }): ReactNode {
  return (
    <Group gap="xs" wrap="nowrap" align="baseline">
      {colour && <ColorSwatch size={9} withShadow={false} color={`var(--mantine-color-${colour.replace('.', '-')})`} />}
      <Text size="sm" c="dimmed" mr="auto" flex="none">
        {label}
      </Text>
      <Text size="sm" ta="right" className="prose">
        {value.toLocaleString()}
      </Text>
    </Group>
  );
}

function Shares({ data }: { data: { name: string; value: number; color: string }[] }): ReactNode {
  return (
    <Group gap="xl" wrap="nowrap">
      <DonutChart data={data} size={120} thickness={18} withTooltip={false} />
      <Stack gap={6} flex={1}>
        {data.map(({ name, value, color }) => (
          <Line key={name} label={name} value={value} colour={color} />
        ))}
      </Stack>
    </Group>
  );
}

function Health({ status: { embedder, reader, unjudged } }: { status: Output<'status'> }): ReactNode {
  const words = useWords();
  const counts = useReview().answer.data?.counts;
  return (
    <Stack gap={6}>
      {(['conflict', 'outdated', 'doubtful'] as const).map((kind) => (
        <Line key={kind} label={words.kinds[kind]} value={counts?.[kind] ?? ''} />
      ))}
      <Line label={words.embedder} value={embedder.model ?? words.keywordOnly} />
      <Line label={words.reader} value={reader.llm === 'off' ? words.off : reader.llm} />
      <Line label={words.waiting} value={unjudged + embedder.waiting} />
      {embedder.trouble && <Alert color="red">{embedder.trouble}</Alert>}
      {reader.lastFailure && <Alert color="red">{reader.lastFailure}</Alert>}
    </Stack>
  );
}

function Figures({ overview: { days, statuses, types } }: { overview: Output<'overview'> }): ReactNode {
  const words = useWords();
  const { waiting } = useReview();
  const status = useAnswer('status', {});
  const total = (field: 'prompts' | 'answered' | 'injected'): number => days.reduce((sum, day) => sum + day[field], 0);
  const prompts = total('prompts');
  const headlines = [
    [words.activeMemories, statuses.active.toLocaleString()],
    [words.toReview, waiting.toLocaleString()],
    [words.promptsGiven, prompts ? `${Math.round((100 * total('answered')) / prompts)}%` : '–'],
    [words.tokensAPrompt, prompts ? Math.round(total('injected') / prompts).toLocaleString() : '–'],
  ];
  const chart = {
    h: 170,
    dataKey: 'day',
    data: days.map((figures) => ({
      ...figures,
      day: new Date(`${figures.day}T12:00`).toLocaleDateString(words.locale, { month: 'short', day: 'numeric' }),
    })),
    valueFormatter: (value: number) => value.toLocaleString(),
    xAxisProps: { minTickGap: 32 },
    yAxisProps: { allowDecimals: false },
  };

  return (
    <>
      <SimpleGrid cols={{ base: 2, md: 4 }}>
        {headlines.map(([label, value]) => (
          <Paper key={label} withBorder p="md">
            <Text size="xs" c="dimmed">
              {label}
            </Text>
            <Text fz={26} fw={650}>
              {value}
            </Text>
          </Paper>
        ))}
      </SimpleGrid>
      <SimpleGrid cols={{ base: 1, md: 2 }}>
        <Panel title={words.growth}>
          <AreaChart
            {...chart}
            withDots={false}
            curveType="linear"
            series={[{ name: 'memories', label: words.growth, color: 'teal.6' }]}
          />
        </Panel>
        <Panel title={words.tokensInjected}>
          <BarChart {...chart} series={[{ name: 'injected', label: words.tokensInjected, color: 'teal.6' }]} />
        </Panel>
        <Panel title={words.byType}>
          <Shares
            data={MEMORY_TYPES.map((type) => ({
              name: words.types[type],
              value: types[type],
              color: `${TYPE_COLOURS[type]}.5`,
            }))}
          />
        </Panel>
        <Panel title={words.byStatus}>
          <Shares
            data={STATUSES.map((each) => ({
              name: words.statuses[each],
              value: statuses[each],
              color: STATUS_COLOURS[each],
            }))}
          />
        </Panel>
        <Panel title={words.tokensSpent}>
          <BarChart {...chart} series={[{ name: 'spent', label: words.reader, color: 'indigo.4' }]} />
        </Panel>
        <Panel title={words.health}>
          <Loaded answer={status}>{(report) => <Health status={report} />}</Loaded>
        </Panel>
      </SimpleGrid>
    </>
  );
}

export function Overview(): ReactNode {
  const words = useWords();
  const { project } = useRoute();
  const [days, setDays] = useState(30);
  return (
    <Stack>
      <Heading title={words.pages.overview}>
        <SegmentedControl
          value={days}
          onChange={setDays}
          data={SPANS.map((value) => ({ value, label: words.days(value) }))}
        />
      </Heading>
      <Loaded answer={useAnswer('overview', { all: !project, days }, { project, smooth: true })}>
        {(overview) => <Figures overview={overview} />}
      </Loaded>
    </Stack>
  );
}
