import { writeAtomically } from "../../util/index.js";

/** A whole number is written as a uint32; a list of numbers as int32. */
type Value = string | boolean | number | { float: number } | string[] | number[];

export interface Tensor {
  name: string;
  /** Outermost first, as PyTorch gives it. */
  shape: number[];
  type: keyof typeof formats;
  values(): Promise<Float32Array> | Float32Array;
}

/** Each with ggml's number for it, and the bytes that 32 values take. */
const formats = {
  F32: { id: 0, blockBytes: 128, pack: (values: Float32Array) => bytesOf(values) },
  Q4_0: { id: 2, blockBytes: 18, pack: fourBits },
  Q8_0: { id: 8, blockBytes: 34, pack: eightBits },
};

const alignment = 32;
const padding = (length: number) => (alignment - (length % alignment)) % alignment;
const bytesOf = (array: ArrayBufferView) => Buffer.from(array.buffer, array.byteOffset, array.byteLength);
const uint32 = (value: number) => bytesOf(Uint32Array.of(value));
const uint64 = (value: number) => bytesOf(BigUint64Array.of(BigInt(value)));
const string = (text: string) => Buffer.concat([uint64(Buffer.byteLength(text)), Buffer.from(text)]);

function encode(value: Value): Buffer[] {
  if (typeof value === "string") return [uint32(8), string(value)];
  if (typeof value === "boolean") return [uint32(7), Buffer.of(Number(value))];
  if (typeof value === "number") return [uint32(4), uint32(value)];
  if (!Array.isArray(value)) return [uint32(6), bytesOf(Float32Array.of(value.float))];
  if (typeof value[0] === "number") {
    return [uint32(9), uint32(5), uint64(value.length), bytesOf(Int32Array.from(value as number[]))];
  }
  return [uint32(9), uint32(8), uint64(value.length), Buffer.concat((value as string[]).map(string))];
}

/** Holds one tensor in memory at a time. The file appears whole or not at all. */
export async function writeGguf(path: string, metadata: Record<string, Value>, tensors: Tensor[]): Promise<void> {
  const entries = Object.entries(metadata);
  const header = [Buffer.from("GGUF"), uint32(3), uint64(tensors.length), uint64(entries.length)];
  for (const [key, value] of entries) header.push(string(key), ...encode(value));
  let offset = 0;
  for (const { name, shape, type } of tensors) {
    const dimensions = shape.toReversed().map(uint64);
    header.push(string(name), uint32(shape.length), ...dimensions, uint32(formats[type].id), uint64(offset));
    const count = shape.reduce((product, size) => product * size);
    offset += (count / 32) * formats[type].blockBytes;
    offset += padding(offset);
  }

  const padded = (bytes: Buffer) => Buffer.concat([bytes, Buffer.alloc(padding(bytes.length))]);
  async function* parts() {
    yield padded(Buffer.concat(header));
    for (const { type, values } of tensors) yield padded(formats[type].pack(await values()));
  }
  await writeAtomically(path, parts());
}

/** Q8_0: each block of 32 values is a half-float scale and 32 signed bytes. */
function eightBits(values: Float32Array): Buffer {
  const { blockBytes } = formats.Q8_0;
  const bytes = new Int8Array((values.length / 32) * blockBytes);
  for (let from = 0, to = 0; from < values.length; from += 32, to += blockBytes) {
    let largest = 0;
    for (let i = 0; i < 32; i++) largest = Math.max(largest, Math.abs(values[from + i] as number));
    const scale = halfFloat(largest / 127);
    bytes[to] = scale;
    bytes[to + 1] = scale >> 8;
    const factor = largest ? 127 / largest : 0;
    for (let i = 0; i < 32; i++) bytes[to + 2 + i] = Math.floor((values[from + i] as number) * factor + 0.5);
  }
  return bytesOf(bytes);
}

/** Q4_0: a half-float scale that makes the largest value -8, then values `i` and `i + 16`, plus 8, in each byte. */
function fourBits(values: Float32Array): Buffer {
  const { blockBytes } = formats.Q4_0;
  const bytes = Buffer.alloc((values.length / 32) * blockBytes);
  for (let from = 0, to = 0; from < values.length; from += 32, to += blockBytes) {
    let largest = 0;
    for (let i = 0; i < 32; i++) {
      const value = values[from + i] as number;
      if (Math.abs(value) > Math.abs(largest)) largest = value;
    }
    const sign = largest > 0 ? 0x8000 : 0;
    bytes.writeUInt16LE(sign | halfFloat(Math.abs(largest) / 8), to);
    const factor = largest ? -8 / largest : 0;
    for (let i = 0; i < 16; i++) {
      const low = Math.min(15, Math.floor((values[from + i] as number) * factor + 8.5));
      const high = Math.min(15, Math.floor((values[from + i + 16] as number) * factor + 8.5));
      bytes[to + 2 + i] = low | (high << 4);
    }
  }
  return bytes;
}

/** The bits of a small non-negative number. A mantissa that rounds up carries into the exponent, as it should. */
function halfFloat(value: number): number {
  const exponent = Math.max(-14, Math.floor(Math.log2(value)));
  return ((exponent + 14) << 10) + Math.round(value * 2 ** (10 - exponent));
}
