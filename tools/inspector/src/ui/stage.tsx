/** The picture, and what lies over it. */
import { effect, signal, untracked } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { pick } from "../session";
import * as state from "../state";
import { Viewport } from "../view/viewport";
import { placeEnd } from "./cast";

/** A pointer that moves less than this between press and release has clicked, not dragged. */
const CLICK_PIXELS = 4;

export const viewport = signal<Viewport | null>(null);
const lacksGraphics = signal(false);

/** Without a point, it takes the middle of the picture. */
export async function clickAt(on: Viewport, isSecond: boolean, point?: MouseEvent): Promise<void> {
  const { from, direction } = on.rayAt(point);
  const hits = await pick(from, direction);
  const end = state.tab.value === "Cast" ? state.placing.value : null;
  if (end && hits[0]) {
    placeEnd(end, hits[0]);
    state.placing.value = null;
  } else if (!end) {
    const others = hits.filter(({ body }) => !isSecond || body !== state.bodyA.value);
    const last = isSecond ? state.bodyB.value : state.bodyB.value ? 0n : state.bodyA.value;
    const next = others[others.findIndex(({ body }) => body === last) + 1] ?? others[0];
    state.choose(next?.body ?? 0n, isSecond);
  }
}

function start(canvas: HTMLCanvasElement): void {
  try {
    viewport.value = new Viewport(canvas);
  } catch {
    lacksGraphics.value = true;
  }
  effect(() => {
    const view = state.view.value;
    if (state.wantsFraming.value && !state.isBusy.value) {
      state.wantsFraming.value = false;
      untracked(() => viewport.value?.frameChoice(view));
    }
  });
}

function activity(): string | null {
  if (state.opening.value !== null) {
    return `Opening ${state.opening.value}…`;
  }
  if (state.file.value && !state.view.value) {
    return "Preparing the shapes…";
  }
  if (state.seekingAt.value !== null) {
    const [at, wanted] = [state.seekingAt.value, state.wantedStep.value].map(state.stepNumber);
    return `Replaying step ${at}, on the way to ${wanted}…`;
  }
  return state.tab.value === "Cast" && state.placing.value ? "Click a place in the scene" : null;
}

function Problem() {
  return state.problem.value ? (
    <div class="problem" role="alert">
      <bdi>{state.problem.value}</bdi>
      <button
        type="button"
        class="quiet"
        aria-label="Dismiss"
        onClick={() => {
          state.problem.value = null;
        }}
      >
        ×
      </button>
    </div>
  ) : null;
}

function Tags() {
  return viewport.value?.tags.value.map(({ name, left, top }) => (
    <span key={name} class={`tag floating ${name}`} style={{ left: `${left}%`, top: `${top}%` }}>
      {name}
    </span>
  ));
}

export function Stage() {
  const canvas = useRef<HTMLCanvasElement>(null);
  const pressed = useRef({ x: 0, y: 0 });
  useEffect(() => void (canvas.current && start(canvas.current)), []);
  const doing = activity();
  return (
    <main class="stage">
      <canvas
        ref={canvas}
        tabIndex={0}
        aria-label="The world. Press ? for the keys"
        onPointerDown={({ x, y }) => {
          pressed.current = { x, y };
        }}
        onClick={(event) => {
          const moved = Math.hypot(event.x - pressed.current.x, event.y - pressed.current.y);
          if (viewport.value && moved < CLICK_PIXELS && event.detail === 1) {
            void clickAt(viewport.value, event.shiftKey, event);
          }
        }}
        onDblClick={() => {
          state.wantsFraming.value = true;
        }}
      />
      <Tags />
      {lacksGraphics.value && (
        <p class="centred">This browser has no WebGL 2, so there is no picture. The panels work.</p>
      )}
      <Problem />
      <p class="activity" role="status">
        {doing}
      </p>
      <div class="framing">
        <button type="button" onClick={() => viewport.value?.frameChoice()}>
          Frame selection
        </button>
        <button type="button" onClick={() => viewport.value?.frameAll()}>
          Frame all
        </button>
      </div>
    </main>
  );
}
