/** What passes between the page and its workers. The answers are built by the C files in bridge/.
 * Numbers that stand for enumerations and flags have the values of the public headers. */

export type Vector = [number, number, number];
export type BodyId = bigint;
export type Layer = bigint;

export interface Bounds {
  min: Vector;
  max: Vector;
}

export interface LibraryError {
  code: number;
  text: string;
}

/** A body that is not in the world has only its id. */
export interface BodyLabel {
  id: BodyId;
  layer?: Layer;
  userData?: bigint;
}

export interface Explanation {
  stage: number;
  response: number;
  text: string;
}

export interface Excuse {
  body: BodyLabel;
  why: Explanation;
}

// ---- The whole file ----

export interface Opened {
  kind?: "capture" | "shape" | "world";
  error?: LibraryError;
}

export interface StepSummary {
  number: number;
  /** Bytes of the file that have been read. */
  offset: number;
  whole: boolean;
  matches: boolean;
  /** Its contacts cannot be compared with the game's. */
  isFromEarlierRelease: boolean;
  lacks: number;
  /** Zero unless the game had statistics on. */
  gameMs: number;
  replayMs: number;
  bodies: number;
  changed: number;
  pairs: number;
  contacts: number;
  began: number;
  ended: number;
  queries: number;
  lostQueries: number;
  /** Three words for each tag: the tag, its queries and their misses. */
  queryTally: ArrayBuffer;
}

export interface Stepped {
  step?: StepSummary;
  end?: "closed" | "cut";
  error?: LibraryError;
}

export interface Scanned extends Omit<Stepped, "step"> {
  steps: StepSummary[];
}

/** One stretch of steps in which two bodies touched. */
export interface Spell {
  other: BodyId;
  began: number;
  ended?: number;
  reason?: number;
}

export interface History {
  spells: Spell[];
  total: number;
}

// ---- One step ----

export interface LayerSummary {
  layer: Layer;
  name: string;
  colour: number;
  tree: number;
  bodies: number;
}

export interface Scene {
  origin: Vector;
  layers: LayerSummary[];
  /** Only those that this worker has not sent before. */
  models: { shelf: number; cell: number; vertices: ArrayBuffer }[];
  batches: { shelf: number; isGhost: boolean; instances: ArrayBuffer }[];
  staticBounds: Bounds;
  movingBounds: Bounds;
  contacts: ArrayBuffer;
  bounds: ArrayBuffer;
  nodes: ArrayBuffer;
  queries: ArrayBuffer;
}

export interface Shape {
  type: number;
  radius?: number;
  topRadius?: number;
  halfHeight?: number;
  halfSize?: Vector;
  rounding?: number;
  corners?: number;
  normal?: Vector;
  offset?: number;
  triangles?: number;
  twoSided?: boolean;
  samples?: [number, number];
  children?: number;
  scale?: Vector;
  source?: Shape;
}

export interface PresentBody {
  shape?: Shape;
  position: Vector;
  rotation: number[];
  bounds: Bounds;
  motion: number;
  flags: number;
  group: [number, number];
  solverBits: [number, number];
  words: number[];
  friction: number;
  restitution: number;
  frictionCombine: number;
  restitutionCombine: number;
  margin: number;
  dominance: number;
  contactCount: number;
  contacts: { other: BodyLabel; blocks: boolean; points: number; distance: number }[];
  neighbours: Excuse[];
}

export interface Body {
  label: BodyLabel;
  present?: PresentBody;
}

export interface Manifold {
  normal: Vector;
  subShapes: [number, number];
  points: { position: Vector; distance: number; triangle?: number }[];
}

/** Empty unless both bodies are in the world. */
export interface Pair {
  why?: Explanation;
  manifolds?: Manifold[];
}

export interface GameQuery {
  index: number;
  kind: number;
  tag: number;
  hadCallbacks: boolean;
  missed: boolean;
  count: number;
  body?: BodyLabel;
  distance?: number;
}

export interface QueryFilter {
  trees?: number[];
  layers?: Layer[];
  asLayer?: [Layer];
  groupBits?: number;
  skip: number;
  ignore: BodyId[];
  words: number[];
  wordRule: number;
}

export interface Hit {
  body: BodyLabel;
  blocks: boolean;
  startedInside: boolean;
  distance: number;
  position: Vector;
  normal: Vector;
  subShape: number;
  material: number;
  triangle?: number;
}

export interface Outcome {
  kind: number;
  mode: number;
  flags: number;
  isCast: boolean;
  start: Vector;
  stop: Vector;
  end: Vector;
  direction: Vector;
  length: number;
  shape?: Shape;
  filter?: QueryFilter;
  hits: Hit[];
  hasMoreHits: boolean;
  passed: Excuse[];
  /** About body A. */
  why?: Explanation;
  game?: GameQuery;
  agrees?: boolean;
}

export interface Probe {
  outcome?: Outcome;
  error?: LibraryError;
}

export interface Finding {
  severity: number;
  text: string;
  cost: string;
  remedy: string;
  body: BodyId;
  otherBody: BodyId;
}

export interface Diagnosis {
  findings: Finding[];
  advice: string[];
}

export interface Statistics {
  unsupportedPairs: number;
  stages: { entered: number; rejected: number }[];
  trees: { name: string; bodies: number; height: number; nodeTests: number }[];
}

export interface QueryList {
  listed: GameQuery[];
  total: number;
}

export interface Cast {
  /** A shape's type, or -1 for a ray. */
  shape: number;
  size: number;
  from: Vector;
  towards: Vector;
  length: number;
  backFaces: boolean;
  asLayer: Layer | null;
}

export interface QuerySearch {
  tag: number | null;
  onlyMisses: boolean;
  meetingA: boolean;
}

/** All that the page wants to know of a step. Zero is no body. */
export interface Request {
  step: number;
  hiddenLayers: Layer[];
  contacts: boolean;
  bounds: boolean;
  treeDepth: number | null;
  queries: boolean;
  a: BodyId;
  b: BodyId;
  probe: { cast: Cast } | { gameQuery: number } | null;
  search: QuerySearch | null;
  diagnosis: boolean;
}

export interface View {
  step: number;
  scene: Scene;
  statistics: Statistics;
  a: Body | null;
  b: Body | null;
  pair: Pair;
  probe: Probe;
  queries: QueryList | null;
  diagnosis: Diagnosis | null;
}

export interface Picked {
  body: BodyId;
  position: Vector;
  normal: Vector;
}

/** `scan` and `look` run steps for a short while only, so that a newer wish never waits long. */
export interface Operations {
  open(library: WebAssembly.Module, file: File): Promise<Opened>;
  scan(): Scanned;
  /** Gives the step that it has got to, if that is not yet the one wanted. */
  look(request: Request): View | number;
  /** These two are about the picture that `shown` gave, wherever the worker has gone since. */
  pick(shown: Request, from: Vector, direction: Vector): Picked[];
  find(shown: Request, slotOrUserData: bigint): BodyLabel[];
  history(body: BodyId, other: BodyId, nearStep: number): History;
}

export interface Call {
  name: keyof Operations;
  parameters: unknown[];
}

export type Answer = { value: unknown } | { failure: string };
