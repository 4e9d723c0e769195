import { setImmediate } from 'node:timers/promises';
import { bagScale, type Features, type Linear, sigmoid } from './linear.ts';

export interface Example {
  features: Features;
  label: boolean;
  weight?: number;
}

/** How hard each kind of weight is pulled towards zero. */
export interface Penalties {
  values: number;
  words: number;
  vectors: number;
}

interface Row {
  columns: Int32Array;
  values: Float32Array;
}

/** Takes each row's score and fills in the loss's slope at it. Returns the loss. */
type Loss = (scores: Float64Array, slopes: Float64Array) => number;

const MIN_WORD_COUNT = 3;
const SMALLEST_WORD_WEIGHT = 0.02;
const STEPS = 130;
const HISTORY = 8;

/** Logistic regression. */
export function fitClassifier(examples: Example[], penalties: Penalties): Promise<Linear> {
  return fit(examples, penalties, (scores, slopes) =>
    examples.reduce((loss, { label, weight = 1 }, i) => {
      const p = sigmoid(scores[i]!);
      slopes[i] = weight * (p - Number(label));
      return loss - weight * Math.log(Math.max(label ? p : 1 - p, 1e-12));
    }, 0),
  );
}

export interface JointExample {
  factors: [Features, Features];
  label: boolean;
}

/** The product of two logistic regressions, for what holds only if both do. */
export function fitJoint(examples: JointExample[], penalties: Penalties): Promise<Linear> {
  const rows = examples.flatMap(({ factors, label }) => factors.map((features) => ({ features, label })));
  return fit(rows, penalties, (scores, slopes) =>
    examples.reduce((loss, { label }, i) => {
      const [a, b] = [sigmoid(scores[2 * i]!), sigmoid(scores[2 * i + 1]!)];
      const miss = Math.max(1 - a * b, 1e-12);
      const pull = label ? -1 : (a * b) / miss;
      [slopes[2 * i], slopes[2 * i + 1]] = [pull * (1 - a), pull * (1 - b)];
      return loss - Math.log(label ? Math.max(a * b, 1e-12) : miss);
    }, 0),
  );
}

/** A softmax over each group, so that its labelled examples come first. */
export function fitRanker(groups: Example[][], penalties: Penalties): Promise<Linear> {
  const answered = groups.filter((group) => group.some(({ label }) => label));
  return fit(answered.flat(), penalties, (scores, slopes) => {
    let [loss, start] = [0, 0];
    for (const group of answered) {
      const own = scores.subarray(start, start + group.length);
      const top = Math.max(...own);
      const logTotal = top + Math.log(own.reduce((sum, score) => sum + Math.exp(score - top), 0));
      const share = 1 / group.filter(({ label }) => label).length;
      group.forEach(({ label }, i) => {
        slopes[start + i] = Math.exp(own[i]! - logTotal) - (label ? share : 0);
        if (label) loss += share * (logTotal - own[i]!);
      });
      start += group.length;
    }
    return loss;
  });
}

async function fit(examples: Example[], penalties: Penalties, loss: Loss): Promise<Linear> {
  const { rows, names, penalty } = matrixOf(
    examples.map(({ features }) => features),
    penalties,
  );
  const scores = new Float64Array(rows.length);
  const slopes = new Float64Array(rows.length);
  const weights = await minimise(names.length, (at, gradient) => {
    rows.forEach(({ columns, values }, r) => {
      let score = 0;
      for (let i = 0; i < columns.length; i++) score += at[columns[i]!]! * values[i]!;
      scores[r] = score;
    });
    let total = loss(scores, slopes);
    for (let c = 0; c < at.length; c++) {
      gradient[c] = penalty[c]! * at[c]!;
      total += (gradient[c]! * at[c]!) / 2;
    }
    rows.forEach(({ columns, values }, r) => {
      const slope = slopes[r]!;
      for (let i = 0; i < columns.length; i++) gradient[columns[i]!]! += slope * values[i]!;
    });
    return total;
  });

  const model: Linear = { bias: 0, values: {}, words: new Map(), vectors: [] };
  names.forEach(([kind, name], column) => {
    const weight = Number(weights[column]!.toFixed(kind === 'words' ? 2 : 3));
    if (kind === 'bias') model.bias = weight;
    else if (kind === 'values') model.values[name] = weight;
    else if (kind === 'words' && Math.abs(weight) >= SMALLEST_WORD_WEIGHT) model.words.set(name, weight);
    else if (kind === 'vectors') model.vectors[Number(name)] = [...(model.vectors[Number(name)] ?? []), weight];
  });
  model.vectors = Array.from(model.vectors, (vector) => vector ?? []);
  return model;
}

type Column = [kind: keyof Penalties | 'bias', name: string];

function matrixOf(all: Features[], penalties: Penalties): { rows: Row[]; names: Column[]; penalty: number[] } {
  const counts = new Map<string, number>();
  for (const { bags = [] } of all) for (const word of bags.flat()) counts.set(word, (counts.get(word) ?? 0) + 1);
  const names: Column[] = [['bias', '']];
  const firstColumns = new Map<string, number>();
  function columnOf(kind: keyof Penalties, name: string, width = 1): number {
    const key = `${kind} ${name}`;
    if (!firstColumns.has(key)) {
      firstColumns.set(key, names.length);
      for (let i = 0; i < width; i++) names.push([kind, name]);
    }
    return firstColumns.get(key)!;
  }
  const rows = all.map(({ values, bags = [], vectors = [] }) => {
    const [columns, cells] = [[0], [1]];
    const put = (column: number, value: number): void => {
      columns.push(column);
      cells.push(value);
    };
    for (const [name, value] of Object.entries(values)) if (value) put(columnOf('values', name), Number(value));
    for (const bag of bags)
      for (const word of bag) if (counts.get(word)! >= MIN_WORD_COUNT) put(columnOf('words', word), bagScale(bag));
    vectors.forEach((vector, slot) => {
      const first = vector ? columnOf('vectors', String(slot), vector.length) : 0;
      for (const [i, value] of vector?.entries() ?? []) put(first + i, value);
    });
    return { columns: Int32Array.from(columns), values: Float32Array.from(cells) };
  });
  return { rows, names, penalty: names.map(([kind]) => (kind === 'bias' ? 1e-3 : penalties[kind])) };
}

/** L-BFGS with a backtracking step. It yields between steps, since it may run in the worker. */
async function minimise(
  size: number,
  evaluate: (at: Float64Array, gradient: Float64Array) => number,
): Promise<Float64Array> {
  const inner = (a: Float64Array, b: Float64Array): number => a.reduce((sum, value, i) => sum + value * b[i]!, 0);
  const moved = (a: Float64Array, b: Float64Array, by: number): Float64Array => a.map((value, i) => value + by * b[i]!);
  const history: { step: Float64Array; bend: Float64Array; curvature: number }[] = [];
  let at: Float64Array = new Float64Array(size);
  let gradient: Float64Array = new Float64Array(size);
  let loss = evaluate(at, gradient);
  for (let round = 0; round < STEPS; round++) {
    let direction = gradient;
    const alphas = history.toReversed().map(({ step, bend, curvature }) => {
      const alpha = inner(step, direction) / curvature;
      direction = moved(direction, bend, -alpha);
      return alpha;
    });
    const last = history.at(-1);
    const scale = last ? last.curvature / inner(last.bend, last.bend) : 1 / (Math.sqrt(inner(gradient, gradient)) || 1);
    direction = direction.map((value) => value * scale);
    for (const { step, bend, curvature } of history)
      direction = moved(direction, step, alphas.pop()! - inner(bend, direction) / curvature);

    const nextGradient = new Float64Array(size);
    let [next, nextLoss] = [at, Infinity];
    for (let length = 1; nextLoss >= loss && length > 1e-6; length /= 2) {
      next = moved(at, direction, -length);
      nextLoss = evaluate(next, nextGradient);
      await setImmediate();
    }
    if (loss - nextLoss < 1e-6 * loss) break;
    const [step, bend] = [moved(next, at, -1), moved(nextGradient, gradient, -1)];
    if (inner(step, bend) > 0) history.push({ step, bend, curvature: inner(step, bend) });
    if (history.length > HISTORY) history.shift();
    [at, gradient, loss] = [next, nextGradient, nextLoss];
  }
  return at;
}
