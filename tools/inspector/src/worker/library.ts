/** One instance of the WebAssembly module, and all that it imports. */
import type { BodyId, Layer } from "../protocol";

/** As in bridge/bridge.h. */
export interface Bridge {
  inspect_open(fileSize: number): void;
  inspect_step_towards(target: number): number;
  inspect_show_all_layers(): void;
  inspect_hide_layer(layer: Layer): void;
  inspect_scene(contacts: boolean, bounds: boolean, treeDepth: number, queries: boolean): void;
  inspect_pick(x: number, y: number, z: number, dx: number, dy: number, dz: number): void;
  inspect_find(slotOrUserData: bigint): void;
  inspect_body(body: BodyId): void;
  inspect_pair(a: BodyId, b: BodyId): void;
  inspect_history(body: BodyId, other: BodyId, nearStep: number): void;
  inspect_clear_probe(): void;
  inspect_take_query(index: number): void;
  inspect_make_cast(shape: number, size: number, length: number, backFaces: boolean): void;
  inspect_aim_cast(x: number, y: number, z: number, dx: number, dy: number, dz: number): void;
  inspect_filter_cast(asLayer: Layer): void;
  inspect_probe(chosenBody: BodyId): void;
  inspect_queries(tag: number, onlyMisses: boolean, meeting: BodyId): void;
  inspect_diagnosis(): void;
  inspect_statistics(): void;
}

interface Exports extends Bridge {
  memory: WebAssembly.Memory;
  _initialize(): void;
}

/** Workers have this, and the page's own types do not. */
declare class FileReaderSync {
  readAsArrayBuffer(blob: Blob): ArrayBuffer;
}

const CHUNK_SIZE = 1 << 20;
const READ_FAILED = -1;

/** The file stays on disk, so its size is no limit. */
class ChunkReader {
  private start = 0;
  private chunk = new Uint8Array();

  constructor(private readonly file: File) {}

  /** Fills as much of `into` as the file has. */
  read(offset: number, into: Uint8Array): number {
    const size = Math.max(0, Math.min(into.length, this.file.size - offset));
    if (offset < this.start || offset + size > this.start + this.chunk.length) {
      const slice = this.file.slice(offset, offset + Math.max(size, CHUNK_SIZE));
      this.chunk = new Uint8Array(new FileReaderSync().readAsArrayBuffer(slice));
      this.start = offset;
    }
    into.set(this.chunk.subarray(offset - this.start, offset - this.start + size));
    return size;
  }
}

type Container = Record<string, unknown> | unknown[];

export class Library {
  private exports!: Exports;
  private open: Container[] = [];
  private readonly keys = new Map<number, string>();
  private readonly decoder = new TextDecoder();
  private buffers: ArrayBuffer[] = [];

  static async create(module: WebAssembly.Module, file: File): Promise<Library> {
    const library = new Library();
    const instance = await WebAssembly.instantiate(module, library.imports(new ChunkReader(file)));
    library.exports = instance.exports as unknown as Exports;
    library.exports._initialize();
    return library;
  }

  get bridge(): Bridge {
    return this.exports;
  }

  /** Gives the record that `call` builds. */
  ask<Reply>(call: (bridge: Bridge) => void): Reply {
    const reply = {};
    this.open = [reply];
    call(this.exports);
    return reply as Reply;
  }

  /** Those of the replies since the last call, to be transferred and not copied. */
  takeBuffers(): ArrayBuffer[] {
    return this.buffers.splice(0);
  }

  // Pointers and sizes arrive signed.
  private bytes(address: number, size?: number): Uint8Array<ArrayBuffer> {
    const memory = this.exports.memory.buffer;
    return new Uint8Array(memory, address >>> 0, size === undefined ? size : size >>> 0);
  }

  private text(address: number): string {
    const rest = this.bytes(address);
    return this.decoder.decode(rest.subarray(0, rest.indexOf(0)));
  }

  private add<Value>(key: number, value: Value): Value {
    const container = this.open.at(-1) ?? [];
    if (Array.isArray(container)) {
      container.push(value);
    } else {
      const name = this.keys.get(key) ?? this.text(key);
      this.keys.set(key, name);
      container[name] = value;
    }
    return value;
  }

  private imports(reader: ChunkReader): WebAssembly.Imports {
    return {
      env: {
        reply_open_record: (key: number) => this.open.push(this.add(key, {})),
        reply_open_list: (key: number) => this.open.push(this.add(key, [])),
        reply_close: () => this.open.pop(),
        reply_number: (key: number, value: number) => this.add(key, value),
        reply_flag: (key: number, value: number) => this.add(key, value !== 0),
        reply_bigint: (key: number, value: bigint) => this.add(key, BigInt.asUintN(64, value)),
        reply_text: (key: number, address: number) => this.add(key, this.text(address)),
        reply_bytes: (key: number, address: number, size: number) =>
          this.buffers.push(this.add(key, this.bytes(address, size).slice().buffer)),
        file_read: (offset: number, address: number, size: number) => {
          try {
            return reader.read(offset, this.bytes(address, size));
          } catch {
            return READ_FAILED;
          }
        },
        out_of_memory: () => {
          throw new Error("it needs more memory than the browser gives a page");
        },
        emscripten_notify_memory_growth: () => {},
      },
      wasi_snapshot_preview1: {
        clock_time_get: (_clock: number, _precision: bigint, address: number) => {
          const nanoseconds = BigInt(Math.round(performance.now() * 1e6));
          new DataView(this.exports.memory.buffer).setBigUint64(address >>> 0, nanoseconds, true);
          return 0;
        },
        proc_exit: () => {
          throw new Error("the library stopped unexpectedly");
        },
      },
    };
  }
}
