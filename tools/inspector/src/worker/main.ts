/** A worker: runs the library on one file, so that the page never waits for a step. */
import type {
  Answer,
  Body,
  BodyId,
  BodyLabel,
  Call,
  Cast,
  Operations,
  Picked,
  Request,
  Scanned,
  Stepped,
  View,
} from "../protocol";
import { type Bridge, Library } from "./library";

const SLICE_MS = 60;

let library: Library;
let scannedSteps = 0;

function stepTowards(target: number): Stepped & { reached: number } {
  let reached = -1;
  const stepped = library.ask<Stepped>((bridge) => {
    reached = bridge.inspect_step_towards(target);
  });
  return { ...stepped, reached };
}

function scan(): Scanned {
  const steps: Scanned["steps"] = [];
  const deadline = performance.now() + SLICE_MS;
  do {
    const { step, end, error } = stepTowards(scannedSteps);
    if (end || error) {
      return { steps, end, error };
    }
    if (step) {
      steps.push(step);
      scannedSteps++;
    }
  } while (performance.now() < deadline);
  return { steps };
}

function setCast(bridge: Bridge, { shape, size, from, towards, length, backFaces, asLayer }: Cast) {
  bridge.inspect_make_cast(shape, size, length, backFaces);
  bridge.inspect_aim_cast(
    ...from,
    towards[0] - from[0],
    towards[1] - from[1],
    towards[2] - from[2],
  );
  if (asLayer !== null) {
    bridge.inspect_filter_cast(asLayer);
  }
}

function prepare(bridge: Bridge, { hiddenLayers, probe }: Request) {
  bridge.inspect_show_all_layers();
  for (const layer of hiddenLayers) {
    bridge.inspect_hide_layer(layer);
  }
  if (probe === null) {
    bridge.inspect_clear_probe();
  } else if ("cast" in probe) {
    setCast(bridge, probe.cast);
  } else {
    bridge.inspect_take_query(probe.gameQuery);
  }
}

function describeBody(id: BodyId): Body | null {
  return id ? library.ask((bridge) => bridge.inspect_body(id)) : null;
}

function describe(request: Request): View {
  const { a, b, search } = request;
  prepare(library.bridge, request);
  return {
    step: request.step,
    scene: library.ask((bridge) =>
      bridge.inspect_scene(
        request.contacts,
        request.bounds,
        request.treeDepth ?? -1,
        request.queries,
      ),
    ),
    statistics: library.ask((bridge) => bridge.inspect_statistics()),
    a: describeBody(a),
    b: describeBody(b),
    pair: library.ask((bridge) => bridge.inspect_pair(a, b)),
    probe: library.ask((bridge) => bridge.inspect_probe(a)),
    queries:
      search &&
      library.ask((bridge) =>
        bridge.inspect_queries(search.tag ?? -1, search.onlyMisses, search.meetingA ? a : 0n),
      ),
    diagnosis: request.diagnosis ? library.ask((bridge) => bridge.inspect_diagnosis()) : null,
  };
}

/** Gives the step that it has got to by the deadline. */
function seek(step: number, deadline: number): number {
  for (;;) {
    const { reached, end, error } = stepTowards(step);
    if (end || error) {
      throw new Error(error?.text ?? "the file has become shorter");
    }
    if (reached === step || performance.now() > deadline) {
      return reached;
    }
  }
}

function look(request: Request): View | number {
  const reached = seek(request.step, performance.now() + SLICE_MS);
  return reached === request.step ? describe(request) : reached;
}

function askAbout<Reply>(shown: Request, call: (bridge: Bridge) => void): Reply {
  seek(shown.step, Number.POSITIVE_INFINITY);
  prepare(library.bridge, shown);
  return library.ask(call);
}

const operations: Operations = {
  async open(module, file) {
    library = await Library.create(module, file);
    return library.ask((bridge) => bridge.inspect_open(file.size));
  },
  scan,
  look,
  pick: (shown, from, direction) =>
    askAbout<{ hits: Picked[] }>(shown, (bridge) => bridge.inspect_pick(...from, ...direction))
      .hits,
  find: (shown, value) =>
    askAbout<{ bodies: BodyLabel[] }>(shown, (bridge) => bridge.inspect_find(value)).bodies,
  history: (...parameters) => library.ask((bridge) => bridge.inspect_history(...parameters)),
};

self.onmessage = async ({ data }: MessageEvent<Call>) => {
  try {
    const value: unknown = await Reflect.apply(operations[data.name], null, data.parameters);
    self.postMessage({ value } satisfies Answer, { transfer: library.takeBuffers() });
  } catch (error) {
    const failure = error instanceof Error ? error.message : String(error);
    self.postMessage({ failure } satisfies Answer);
  }
};
