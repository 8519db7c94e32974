/** Opens files, and keeps the view in step with what the user asks for.
 *
 * A capture gets two workers. The *scout* runs every step once, for the timeline, and leaves
 * bookmarks all the way. Meanwhile the *viewer* serves the steps that the user looks at. When the
 * scout is done it takes over, since it can then reach any step quickly. */
import { batch, computed, effect, untracked } from "@preact/signals";
import { compileLibrary } from "./embedded";
import type { BodyId, BodyLabel, LibraryError, Picked, Scanned, Vector } from "./protocol";
import { Replay } from "./replay";
import * as state from "./state";
import { slotOf } from "./words";

const STEPS_PER_MS = 60 / 1000;
/** Playing slows down rather than skip more steps than this between two pictures. */
const LONGEST_SKIP = 4;

const OUT_OF_MEMORY = -5;
const SYSTEM = -9;
const NEWER_FORMAT = -11;

function errorText({ code, text }: LibraryError): string {
  if (code === NEWER_FORMAT) {
    return "a newer release of Sluice wrote it. Open it in that release's inspector";
  }
  if (code === OUT_OF_MEMORY) {
    return "it needs more memory than the browser gives a page";
  }
  if (code === SYSTEM) {
    return "it has been changed or removed since it was chosen";
  }
  // The library names its parameter, which to the user is the file.
  return text.replace(/^bad format: `(capture|data)`/, "it");
}

function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

class Session {
  viewer = new Replay();
  scout = new Replay();
  private isLooking = false;

  /** Throws unless the file has a step to show. */
  async open(file: File): Promise<{ kind: state.OpenFile["kind"]; first: Scanned }> {
    const library = await compileLibrary();
    const [{ kind, error }] = await Promise.all([
      this.scout.call("open", library, file),
      this.viewer.call("open", library, file),
    ]);
    if (!kind) {
      throw new Error(file.size ? "it is neither a capture nor a cooked shape" : "it is empty");
    }
    if (kind === "world") {
      throw new Error(
        "it is a world from slc_world_write, not a capture from slc_world_start_capture",
      );
    }
    const first = error ? { steps: [], error } : await this.scout.call("scan");
    if (first.error && first.steps.length === 0) {
      throw new Error(errorText(first.error));
    }
    if (first.steps.length === 0) {
      throw new Error(
        first.end === "cut"
          ? "it is cut short before the end of its first step"
          : "the capture was stopped before the world's next step, so it holds none",
      );
    }
    return { kind, first };
  }

  close(): void {
    this.viewer.close();
    this.scout.close();
  }

  async scanRest(first: Scanned): Promise<void> {
    try {
      let last = first;
      while (!last.end && !last.error) {
        last = await this.scout.call("scan");
        if (this !== current) {
          return;
        }
        state.steps.value = state.steps.value.concat(last.steps);
      }
      this.viewer.close();
      this.viewer = this.scout;
      this.finishScan(last.error ? errorText(last.error) : null, last.end === "cut");
    } catch (error) {
      this.scout.close();
      this.scout = this.viewer;
      this.finishScan(messageOf(error), false);
    }
  }

  private finishScan(failure: string | null, isCut: boolean): void {
    if (this !== current) {
      return;
    }
    const last = state.stepNumber(state.steps.value.length - 1);
    batch(() => {
      state.isScanning.value = false;
      if (failure) {
        state.earlyEnd.value = `The file cannot be read beyond step ${last}: ${failure}.`;
      } else if (isCut) {
        state.earlyEnd.value = `The capture is cut short after step ${last}, as by a crash. Every whole step is shown.`;
      }
      state.problem.value ??= state.earlyEnd.value;
    });
  }

  /** One request is under way at a time, and those that it has outlasted are never made. */
  async look(): Promise<void> {
    if (this.isLooking) {
      return;
    }
    this.isLooking = true;
    try {
      while (this === current && state.view.value?.request !== state.request.value) {
        const source = this.viewer;
        const request = state.request.value;
        const answer = await source.call("look", request);
        if (this === current) {
          state.seekingAt.value = typeof answer === "number" ? answer : null;
        }
        if (this === current && typeof answer !== "number") {
          state.view.value = { ...answer, source, request };
        }
      }
    } catch (error) {
      if (this === current) {
        state.isPlaying.value = false;
        state.seekingAt.value = null;
        state.problem.value = `This step cannot be shown: ${messageOf(error)}.`;
      }
    }
    this.isLooking = false;
  }
}

let current: Session | null = null;
let latest: Session | null = null;

/** A file that cannot be shown leaves the last one open. */
export async function openFile(file: File, isSample = false): Promise<void> {
  const session = new Session();
  latest = session;
  state.opening.value = file.name;
  state.problem.value = null;
  try {
    const { kind, first } = await session.open(file);
    if (session === latest) {
      current?.close();
      current = session;
      batch(() => {
        state.forgetChoices();
        state.file.value = { name: file.name, size: file.size, kind, isSample };
        state.steps.value = first.steps;
        state.isScanning.value = true;
        state.view.value = state.earlyEnd.value = state.opening.value = null;
        if (kind === "shape") {
          state.shown.activeEdges.value = true;
          void findSlot(1).then((body) => session === current && state.select(body));
        }
      });
      void session.scanRest(first);
    }
  } catch (error) {
    if (session === latest) {
      state.opening.value = null;
      state.problem.value = `${file.name} cannot be opened: ${messageOf(error)}.`;
    }
  }
  if (session !== current) {
    session.close();
  }
}

function shownRequest() {
  return state.view.value?.request ?? state.request.value;
}

function reportFailure(error: unknown): undefined {
  state.problem.value = `That cannot be looked up: ${messageOf(error)}.`;
}

export async function pick(from: Vector, direction: Vector): Promise<Picked[]> {
  return (
    (await current?.viewer.call("pick", shownRequest(), from, direction).catch(reportFailure)) ?? []
  );
}

export async function find(slotOrUserData: bigint): Promise<BodyLabel[]> {
  return (
    (await current?.viewer.call("find", shownRequest(), slotOrUserData).catch(reportFailure)) ?? []
  );
}

export async function findSlot(slot: number): Promise<BodyId> {
  return (await find(BigInt(slot))).find(({ id }) => slotOf(id) === slot)?.id ?? 0n;
}

function followRequests(): void {
  effect(() => {
    if (state.file.value && state.request.value) {
      untracked(() => void current?.look());
    }
  });
}

/** A history that is too long to list follows the step, though not while that is playing. */
const historyCentre = computed(() => {
  const { spells = [], total = 0 } = state.history.value ?? {};
  return total > spells.length && !state.isPlaying.value ? state.shownStep.value : undefined;
});

function followHistory(): void {
  effect(() => {
    const [a, b] = [state.bodyA.value, state.bodyB.value];
    let isWanted = true;
    // It is asked for again when either of these changes.
    void [state.isScanning.value, historyCentre.value];
    if (a) {
      void current?.scout
        .call("history", a, b, state.wantedStep.peek())
        .catch(reportFailure)
        .then((history) => {
          if (isWanted) {
            state.history.value = history ?? { spells: [], total: 0 };
          }
        });
    }
    return () => {
      isWanted = false;
    };
  });
}

function followPlayback(): void {
  effect(() => {
    if (!state.isPlaying.value) {
      return;
    }
    let lastTime = performance.now();
    let frame = requestAnimationFrame(function advance() {
      frame = requestAnimationFrame(advance);
      const now = performance.now();
      const step = state.wantedStep.value;
      const due = Math.round((now - lastTime) * STEPS_PER_MS * state.speed.value);
      if (step === state.steps.value.length - 1 && !state.isScanning.value) {
        state.isPlaying.value = false;
      } else if (due > 0 && state.view.value?.step === step) {
        lastTime = now;
        state.goToStep(step + Math.min(due, LONGEST_SKIP * Math.ceil(state.speed.value)));
      }
    });
    return () => cancelAnimationFrame(frame);
  });
}

export function togglePlayback(): void {
  if (!state.isPlaying.value && state.wantedStep.value === state.steps.value.length - 1) {
    state.goToStep(0);
  }
  state.isPlaying.value = !state.isPlaying.value;
}

export function startSession(): void {
  followRequests();
  followHistory();
  followPlayback();
}
