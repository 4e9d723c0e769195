// The parts that the embedder's graph and the reranker's have in common.
import type { OnnxBuilder } from './onnx-builder.ts';
import type { Matrix } from './safetensors.ts';

export type Precision = 'int8' | 'float32';

/** Wider weights overflow the 16-bit sums of processors without VNNI. */
const WEIGHT_RANGE = 63;

export const firstToken = (graph: OnnxBuilder, x: string): string =>
  graph.node('Slice', [x, graph.ints(0), graph.ints(1), graph.ints(1)]);

/** `x` times a weight as PyTorch stores it, with a row for each output. */
export function product(graph: OnnxBuilder, x: string, weight: Matrix, precision: Precision): string {
  const matrix = transposed(weight);
  if (precision === 'float32') return graph.node('MatMul', [x, graph.constant(matrix.shape, matrix.values)]);
  const { values, scales } = quantised(matrix);
  const operands = [graph.constant(matrix.shape, values), graph.constant([scales.length], scales)];
  return graph.node('com.microsoft:DynamicQuantizeMatMul', [x, ...operands]);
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
