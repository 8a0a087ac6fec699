const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });
const NUMBERS = /** @type {const} */ ([
  "Float32", "Float64", "Uint8", "Uint16", "Uint32", "BigUint64", "Int8", "Int16", "Int32", "BigInt64",
]);

/** Leaves out undefined fields. @param {unknown} root */
export function encode(root) {
  /** @type {number[]} */
  const out = [];
  /** @type {(type: number, n: number) => void} */
  const head = (type, n) => out.push(type, n >> 24, n >> 16, n >> 8, n);
  /** @param {any} value */
  function write(value) {
    if (value == null) out.push(0xc0);
    else if (typeof value === "boolean") out.push(value ? 0xc3 : 0xc2);
    else if (typeof value === "number") {
      if (value === (value | 0)) return head(0xd2, value);
      const view = new DataView(new ArrayBuffer(8));
      view.setFloat64(0, value);
      out.push(0xcb, ...new Uint8Array(view.buffer));
    } else if (typeof value === "string") {
      const bytes = new TextEncoder().encode(value);
      head(0xdb, bytes.length);
      for (const byte of bytes) out.push(byte);
    } else if (Array.isArray(value)) {
      head(0xdd, value.length);
      value.forEach(write);
    } else {
      const fields = Object.entries(value).filter((field) => field[1] !== undefined);
      head(0xdf, fields.length);
      fields.flat().forEach(write);
    }
  }
  write(root);
  return Uint8Array.from(out);
}

/** Extensions read as null. @param {Uint8Array} bytes */
export function decode(bytes) {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const broken = () => new RangeError("Broken MessagePack.");
  let at = 0;
  /** @param {number} n */
  function take(n) {
    if ((at += n) > bytes.length) throw broken();
    return bytes.subarray(at - n, at);
  }
  /** @param {number} power */
  const size = (power) => take(1 << power).reduce((n, byte) => n * 256 + byte, 0);
  /** @type {(n: number, item: () => any) => any[]} */
  function list(n, item) {
    const items = [];
    while (n--) items.push(item());
    return items;
  }
  /** @param {number} n */
  const map = (n) => Object.fromEntries(list(n, () => [key(), read()]));
  function key() {
    const name = read();
    if (typeof name === "object") throw broken();
    return name;
  }
  /** @returns {any} */
  function read() {
    const type = size(0);
    if (type < 0x80) return type;
    if (type < 0x90) return map(type & 15);
    if (type < 0xa0) return list(type & 15, read);
    if (type < 0xc0) return utf8.decode(take(type & 31));
    if (type === 0xc1) throw broken();
    if (type < 0xc4) return type === 0xc0 ? null : type === 0xc3;
    if (type < 0xc7) return take(size(type - 0xc4));
    if (type < 0xca) return take(size(type - 0xc7) + 1) && null;
    if (type < 0xd4) {
      const value = view[`get${NUMBERS[type - 0xca]}`](at);
      take(1 << (type & 3));
      return Number(value);
    }
    if (type < 0xd9) return take((1 << (type - 0xd4)) + 1) && null;
    if (type < 0xdc) return utf8.decode(take(size(type - 0xd9)));
    if (type < 0xde) return list(size(type - 0xdb), read);
    return type < 0xe0 ? map(size(type - 0xdd)) : type - 256;
  }
  const value = read();
  if (at < bytes.length) throw broken();
  return value;
}
