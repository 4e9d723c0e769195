import { create, type MessageInitShape, toBinary } from '@bufbuild/protobuf';
import {
  AttributeProto_AttributeType as Attribute,
  ModelProtoSchema,
  type NodeProtoSchema,
  type TensorProtoSchema,
  TensorProto_DataType as Type,
} from 'onnx-buf';

type Attributes = Record<string, bigint | number>;
type Values = Float32Array | Int8Array | BigInt64Array;
export type Port = [name: string, type: 'FLOAT' | 'INT64', shape: (number | string)[]];

/** Collects the nodes and constants of an ONNX graph. Each call returns the name of what it made. */
export class OnnxBuilder {
  readonly #nodes: MessageInitShape<typeof NodeProtoSchema>[] = [];
  readonly #constants: MessageInitShape<typeof TensorProtoSchema>[] = [];

  constant(shape: number[], values: Values): string {
    const name = `c${this.#constants.length}`;
    const dataType = values instanceof Float32Array ? Type.FLOAT : values instanceof Int8Array ? Type.INT8 : Type.INT64;
    this.#constants.push({
      name,
      dataType,
      dims: shape.map(BigInt),
      rawData: new Uint8Array(values.buffer as ArrayBuffer),
    });
    return name;
  }

  ints(...values: number[]): string {
    return this.constant([values.length], BigInt64Array.from(values, BigInt));
  }

  /** `op` may carry its domain, as in `com.microsoft:QuickGelu`. A bigint attribute is an int, a number a float. */
  nodes(op: string, input: string[], attributes: Attributes, outputs: number): string[] {
    const [opType, domain] = op.split(':').reverse();
    const output = Array.from({ length: outputs }, (_, i) => `n${this.#nodes.length}_${i}`);
    const attribute = Object.entries(attributes).map(([name, value]) =>
      typeof value === 'bigint' ? { name, type: Attribute.INT, i: value } : { name, type: Attribute.FLOAT, f: value },
    );
    this.#nodes.push({ opType, domain, input, output, attribute });
    return output;
  }

  node(op: string, input: string[], attributes: Attributes = {}): string {
    return this.nodes(op, input, attributes, 1)[0]!;
  }

  encode(inputs: Port[], output: Port): Uint8Array {
    const describe = ([name, type, shape]: Port) => {
      const dim = shape.map((size) => ({
        value:
          typeof size === 'number'
            ? { case: 'dimValue' as const, value: BigInt(size) }
            : { case: 'dimParam' as const, value: size },
      }));
      return {
        name,
        type: { value: { case: 'tensorType' as const, value: { elemType: Type[type], shape: { dim } } } },
      };
    };
    const graph = {
      name: 'encoder',
      node: this.#nodes,
      initializer: this.#constants,
      input: inputs.map(describe),
      output: [describe(output)],
    };
    const opsetImport = [{ version: 18n }, { domain: 'com.microsoft', version: 1n }];
    return toBinary(ModelProtoSchema, create(ModelProtoSchema, { irVersion: 9n, opsetImport, graph }));
  }
}
