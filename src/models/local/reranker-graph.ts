import { firstToken, product } from './layers.ts';
import { MMARCO } from './mmarco.ts';
import { OnnxBuilder } from './onnx-builder.ts';
import type { Safetensors } from './safetensors.ts';

/**
 * Writes XLM-RoBERTa as an ONNX graph from word and position vectors, whose tables stay on disk, to one score.
 * It stays in float32: in 8 bits, scores moved by more than 1.
 */
export function writeRerankerGraph(weights: Safetensors): Uint8Array {
  const { layers, heads, width } = MMARCO;
  const graph = new OnnxBuilder();
  const add = (a: string, b: string): string => graph.node('Add', [a, b]);

  function stored(name: string): string {
    const { shape, values } = weights.tensor(name);
    return graph.constant(shape, values);
  }
  const norm = (x: string, name: string): string =>
    graph.node('LayerNormalization', [x, stored(`${name}.weight`), stored(`${name}.bias`)], { epsilon: 1e-5 });
  const linear = (x: string, name: string): string =>
    add(product(graph, x, weights.tensor(`${name}.weight`), 'float32'), stored(`${name}.bias`));

  const embedded = add(add('words', 'positions'), stored('roberta.embeddings.token_type_embeddings.weight'));
  let x = norm(embedded, 'roberta.embeddings.LayerNorm');
  for (let layer = 0; layer < layers; layer++) {
    const name = `roberta.encoder.layer.${layer}`;
    const operands = ['query', 'key', 'value'].map((part) => linear(x, `${name}.attention.self.${part}`));
    let attended = graph.node('com.microsoft:MultiHeadAttention', operands, { num_heads: BigInt(heads) });
    if (layer === layers - 1) [x, attended] = [firstToken(graph, x), firstToken(graph, attended)];
    x = norm(add(x, linear(attended, `${name}.attention.output.dense`)), `${name}.attention.output.LayerNorm`);

    const hidden = graph.node('com.microsoft:Gelu', [linear(x, `${name}.intermediate.dense`)]);
    x = norm(add(x, linear(hidden, `${name}.output.dense`)), `${name}.output.LayerNorm`);
  }
  const pooled = graph.node('Tanh', [linear(x, 'classifier.dense')]);

  return graph.encode(
    [
      ['words', 'FLOAT', [1, 'tokens', width]],
      ['positions', 'FLOAT', [1, 'tokens', width]],
    ],
    [linear(pooled, 'classifier.out_proj'), 'FLOAT', [1, 1, 1]],
  );
}
