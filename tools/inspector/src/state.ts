/** All that the page knows and that the user has chosen. */
import { batch, computed, signal } from "@preact/signals";
import type {
  BodyId,
  Cast,
  History,
  Layer,
  LayerSummary,
  QuerySearch,
  Request,
  StepSummary,
  View,
} from "./protocol";

// ---- The file ----

export interface OpenFile {
  name: string;
  size: number;
  kind: "capture" | "shape";
  isSample: boolean;
}

export const file = signal<OpenFile | null>(null);
/** The name of a file whose first step is being read. */
export const opening = signal<string | null>(null);
export const steps = signal<StepSummary[]>([]);
export const isScanning = signal(false);
/** Why the steps end before the file does, or before the game did. */
export const earlyEnd = signal<string | null>(null);
export const problem = signal<string | null>(null);

// ---- The step ----

export const wantedStep = signal(0);
export const isPlaying = signal(false);
export const speed = signal(1);
/** The step that a long jump has got to. */
export const seekingAt = signal<number | null>(null);
/** Its `source` changes when another worker starts sending the models. */
export const view = signal<(View & { source: object; request: Request }) | null>(null);
export const history = signal<History | null>(null);

export const shownStep = computed(() => steps.value[view.value?.step ?? 0]);
export const layersById = computed(
  () => new Map<Layer, LayerSummary>(view.value?.scene.layers.map((each) => [each.layer, each])),
);

export function goToStep(step: number): void {
  wantedStep.value = Math.max(0, Math.min(Math.round(step), steps.value.length - 1));
}

export function pauseAt(step: number): void {
  isPlaying.value = false;
  goToStep(step);
}

export function stepNumber(index: number): number {
  return (steps.value[0]?.number ?? 0) + index;
}

// ---- What is drawn ----

export const COLOURINGS = ["Layer", "Motion", "Cost"] as const;
export const colouring = signal<(typeof COLOURINGS)[number]>("Layer");
export const upAxis = signal<"Y" | "Z">("Y");
export const hiddenLayers = signal<Layer[]>([]);
export const treeDepth = signal(1);
export const shown = {
  contacts: signal(true),
  bounds: signal(false),
  trees: signal(false),
  activeEdges: signal(false),
  queries: signal(true),
};
/** The camera is to frame the choice, once the view has caught up with it. */
export const wantsFraming = signal(false);
export const highestCost = signal(1);

// ---- What is asked ----

export const TABS = ["Bodies", "Cast", "Queries", "Check", "Step"] as const;
export const tab = signal<(typeof TABS)[number]>("Bodies");
export const bodyA = signal<BodyId>(0n);
export const bodyB = signal<BodyId>(0n);
export const cast = signal<Cast | null>(null);
/** The end of the cast that the next click in the scene places. */
export const placing = signal<"from" | "towards" | null>(null);
export const search = signal<QuerySearch>({ tag: null, onlyMisses: false, meetingA: false });
export const gameQuery = signal<{ step: number; index: number } | null>(null);

export function select(a: BodyId, b: BodyId = 0n): void {
  batch(() => {
    const second = b === a ? 0n : b;
    if (a !== bodyA.value || second !== bodyB.value) {
      history.value = null;
    }
    bodyA.value = a;
    bodyB.value = second;
  });
}

/** With `isSecond`, it joins the body that is chosen already. */
export function choose(body: BodyId, isSecond: boolean): void {
  batch(() => {
    if (isSecond && bodyA.value) {
      select(bodyA.value, body);
    } else {
      select(body);
    }
    if (bodyB.value || tab.value === "Check" || tab.value === "Step") {
      tab.value = "Bodies";
    }
  });
}

export function forgetChoices(): void {
  select(0n);
  wantedStep.value = 0;
  isPlaying.value = false;
  hiddenLayers.value = [];
  cast.value = placing.value = gameQuery.value = history.value = null;
  search.value = { tag: null, onlyMisses: false, meetingA: false };
  tab.value = "Bodies";
}

function wantedProbe(): Request["probe"] {
  if (tab.value === "Cast" && cast.value) {
    return { cast: cast.value };
  }
  if (tab.value === "Queries" && gameQuery.value?.step === wantedStep.value) {
    return { gameQuery: gameQuery.value.index };
  }
  return null;
}

export const request = computed<Request>(() => ({
  step: wantedStep.value,
  hiddenLayers: hiddenLayers.value,
  contacts: shown.contacts.value,
  bounds: shown.bounds.value,
  treeDepth: shown.trees.value ? treeDepth.value : null,
  queries: shown.queries.value,
  a: bodyA.value,
  b: bodyB.value,
  probe: wantedProbe(),
  search: tab.value === "Queries" ? search.value : null,
  diagnosis: tab.value === "Check",
}));

/** What is shown is not yet what was asked for. */
export const isBusy = computed(
  () =>
    opening.value !== null ||
    (file.value !== null && view.value?.request !== request.value) ||
    (bodyA.value !== 0n && history.value === null),
);
