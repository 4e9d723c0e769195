import { GRANITE } from './granite.ts';
import { firstToken, type Precision, product } from './layers.ts';
import { OnnxBuilder } from './onnx-builder.ts';
import type { Matrix, Safetensors } from './safetensors.ts';

/** The inputs of these have outliers, which 8 bits cannot hold beside the rest. */
const KEPT_IN_FLOAT = new Set([4, 8, 9].map((layer) => `layers.${layer}.mlp.Wo`));

/**
 * Writes ModernBERT as an ONNX graph from word vectors to the first token's final state.
 * The word table, seven tenths of the model, stays in the weights file.
 */
export function writeGraph(weights: Safetensors, precision: Precision = 'int8'): Uint8Array {
  const { layers, heads, width, globalEvery } = GRANITE;
  const graph = new OnnxBuilder();
  const split = (x: string, parts: number): string[] =>
    graph.nodes('Split', [x], { axis: -1n, num_outputs: BigInt(parts) }, parts);

  function norm(x: string, name: string): string {
    const { shape, values } = weights.tensor(`${name}.weight`);
    return graph.node('LayerNormalization', [x, graph.constant(shape, values)], { epsilon: 1e-5 });
  }

  const linear = (x: string, name: string): string =>
    product(graph, x, weights.tensor(`${name}.weight`), KEPT_IN_FLOAT.has(name) ? 'float32' : precision);

  const origin = graph.ints(0);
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
    if (layer === layers - 1) [x, attended] = [firstToken(graph, x), firstToken(graph, attended)];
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
