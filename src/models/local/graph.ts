import { GRANITE } from './granite.ts';
import { OnnxBuilder } from './onnx-builder.ts';
import type { Matrix, Safetensors } from './safetensors.ts';

/** Wider weights overflow the 16-bit sums of processors without VNNI. */
const WEIGHT_RANGE = 63;
/** The inputs of these have outliers, which 8 bits cannot hold beside the rest. */
const KEPT_IN_FLOAT = new Set([4, 8, 9].map((layer) => `layers.${layer}.mlp.Wo`));

/**
 * Writes ModernBERT as an ONNX graph from word vectors to the first token's final state.
 * The word table, seven tenths of the model, stays in the weights file.
 */
export function writeGraph(weights: Safetensors, precision: 'int8' | 'float32' = 'int8'): Uint8Array {
  const { layers, heads, width, globalEvery } = GRANITE;
  const graph = new OnnxBuilder();
  const ints = (...values: number[]): string => graph.constant([values.length], BigInt64Array.from(values, BigInt));
  const firstToken = (x: string): string => graph.node('Slice', [x, ints(0), ints(1), ints(1)]);
  const split = (x: string, parts: number): string[] =>
    graph.nodes('Split', [x], { axis: -1n, num_outputs: BigInt(parts) }, parts);

  function norm(x: string, name: string): string {
    const { shape, values } = weights.tensor(`${name}.weight`);
    return graph.node('LayerNormalization', [x, graph.constant(shape, values)], { epsilon: 1e-5 });
  }

  function linear(x: string, name: string): string {
    const matrix = transposed(weights.tensor(`${name}.weight`));
    if (precision === 'float32' || KEPT_IN_FLOAT.has(name)) {
      return graph.node('MatMul', [x, graph.constant(matrix.shape, matrix.values)]);
    }
    const { values, scales } = quantised(matrix);
    const operands = [graph.constant(matrix.shape, values), graph.constant([scales.length], scales)];
    return graph.node('com.microsoft:DynamicQuantizeMatMul', [x, ...operands]);
  }

  const origin = ints(0);
  const [globalRope, localRope] = [GRANITE.globalRopeBase, GRANITE.localRopeBase].map((base) =>
    [Math.cos, Math.sin].map((wave) => {
      const { shape, values } = ropeTable(base, wave);
      return graph.constant(shape, values);
    }),
  );

  let x = norm('words', 'embeddings.norm');
  for (let layer = 0; layer < layers; layer++) {
    const name = `layers.${layer}`;
    const isGlobal = layer % globalEvery === 0;
    const rotate = (part: string): string =>
      graph.node('com.microsoft:RotaryEmbedding', [part, origin, ...(isGlobal ? globalRope : localRope)!]);
    const [q, k, v] = split(linear(layer === 0 ? x : norm(x, `${name}.attn_norm`), `${name}.attn.Wqkv`), 3);
    const operands = [rotate(q!), rotate(k!), v!, ...(isGlobal ? [] : ['', '', 'window'])];
    let attended = graph.node('com.microsoft:MultiHeadAttention', operands, { num_heads: BigInt(heads) });
    if (layer === layers - 1) [x, attended] = [firstToken(x), firstToken(attended)];
    x = graph.node('Add', [x, linear(attended, `${name}.attn.Wo`)]);

    const [gate, value] = split(linear(norm(x, `${name}.mlp_norm`), `${name}.mlp.Wi`), 2);
    const gated = graph.node('Mul', [graph.node('com.microsoft:QuickGelu', [gate!], { alpha: 1 }), value!]);
    x = graph.node('Add', [x, linear(gated, `${name}.mlp.Wo`)]);
  }

  return graph.encode(
    [
      ['words', 'FLOAT', [1, 'tokens', width]],
      ['window', 'FLOAT', [1, 1, 'tokens', 'tokens']],
    ],
    [norm(x, 'final_norm'), 'FLOAT', [1, 1, width]],
  );
}

function ropeTable(base: number, wave: (angle: number) => number): Matrix {
  const half = GRANITE.width / GRANITE.heads / 2;
  const values = Float32Array.from({ length: GRANITE.maxTokens * half }, (_, i) =>
    wave(Math.floor(i / half) * base ** (-(i % half) / half)),
  );
  return { shape: [GRANITE.maxTokens, half], values };
}

function transposed({ shape, values }: Matrix): Matrix {
  const [rows, columns] = shape as [number, number];
  const result = new Float32Array(values.length);
  for (let r = 0; r < rows; r++) for (let c = 0; c < columns; c++) result[c * rows + r] = values[r * columns + c]!;
  return { shape: [columns, rows], values: result };
}

/** One scale for each column. */
function quantised({ shape, values }: Matrix): { values: Int8Array; scales: Float32Array } {
  const columns = shape[1]!;
  const scales = new Float32Array(columns).fill(1e-12);
  const result = new Int8Array(values.length);
  for (let i = 0; i < values.length; i++) {
    scales[i % columns] = Math.max(scales[i % columns]!, Math.abs(values[i]!) / WEIGHT_RANGE);
  }
  for (let i = 0; i < values.length; i++) result[i] = Math.round(values[i]! / scales[i % columns]!);
  return { values: result, scales };
}
