/** Each step's cost and events, and the controls that move between steps. */
import { computed, useSignal } from "@preact/signals";
import { palette } from "../palette";
import type { StepSummary } from "../protocol";
import { togglePlayback } from "../session";
import * as state from "../state";
import * as words from "../words";
import { hasQueries, tally } from "./queries";

/** With more steps than this, a bar shows the greatest of several. */
const MOST_BARS = 1200;
const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4];

const isGameTimed = computed(() => state.steps.value.some((step) => step.gameMs > 0));

function costOf(step: StepSummary): number {
  return isGameTimed.value ? step.gameMs : step.replayMs;
}

interface Series {
  colour: string;
  measure(step: StepSummary): number;
  /** Where its bars start, and where the tallest ends; the lane is 0 at the top and 1 below. */
  span: [number, number];
}

/** The series share a scale, which a few spikes may overshoot, so that they flatten nothing. */
function scaleOf(steps: StepSummary[], series: Series[]): number {
  const values = Float64Array.from(steps, (step) =>
    Math.max(...series.map(({ measure }) => measure(step))),
  ).sort();
  const usual = values[Math.floor(0.8 * values.length)] ?? 0;
  return Math.min(values.at(-1) ?? 0, 4 * usual || Number.POSITIVE_INFINITY);
}

function drawLane(series: Series[]) {
  const steps = state.steps.value;
  const stride = Math.ceil(steps.length / MOST_BARS);
  const highest = scaleOf(steps, series);
  const paths = series.map(({ colour, measure, span: [base, top] }) => {
    let path = "";
    for (let first = 0; first < steps.length; first += stride) {
      const value = Math.max(...steps.slice(first, first + stride).map(measure));
      const share = Math.max(Math.min(value / highest, 1), 0.08);
      const width = steps.length > MOST_BARS / 4 ? stride : 0.8;
      if (value > 0) {
        path += `M${first} ${base}h${width}v${((top - base) * share).toFixed(3)}h-${width}z`;
      }
    }
    return <path key={colour} d={path} fill={colour} />;
  });
  return (
    <svg viewBox={`0 0 ${steps.length} 1`} preserveAspectRatio="none" aria-hidden="true">
      {paths}
    </svg>
  );
}

const costLane = computed(() =>
  drawLane([
    { colour: "#5b9bff", measure: costOf, span: [1, 0] },
    { colour: "#ff7b86", measure: (step) => (step.matches ? 0 : costOf(step)), span: [1, 0] },
  ]),
);

const eventLane = computed(() =>
  drawLane([
    { colour: "#4fd1a1", measure: (step) => (step.whole ? 0 : step.began), span: [0.5, 0] },
    { colour: "#c48be0", measure: (step) => (step.whole ? 0 : step.ended), span: [0.5, 1] },
  ]),
);

const queryLane = computed(() => {
  const { tag } = state.search.value;
  return drawLane([
    { colour: "#3a4b66", measure: (step) => tally(step, tag).count, span: [1, 0] },
    { colour: palette.queries[1] ?? "", measure: (step) => tally(step, tag).misses, span: [1, 0] },
  ]);
});

function Icon({ path }: { path: string }) {
  return (
    <svg viewBox="0 0 12 12" aria-hidden="true">
      <path d={path} />
    </svg>
  );
}

function Transport() {
  const step = state.wantedStep.value;
  const isPlaying = state.isPlaying.value;
  return (
    <div class="transport">
      <div class="buttons">
        <button type="button" aria-label="Previous step" onClick={() => state.pauseAt(step - 1)}>
          <Icon path="M2 2h1.5v8H2zM10 2v8L4 6z" />
        </button>
        <button
          type="button"
          class="primary"
          aria-label={isPlaying ? "Pause" : "Play"}
          onClick={togglePlayback}
        >
          <Icon path={isPlaying ? "M2.5 1.5H5v9H2.5zM7 1.5h2.5v9H7z" : "M3 1l8 5-8 5z"} />
        </button>
        <button type="button" aria-label="Next step" onClick={() => state.pauseAt(step + 1)}>
          <Icon path="M8.5 2H10v8H8.5zM2 2v8l6-4z" />
        </button>
        <select
          aria-label="Speed"
          value={state.speed.value}
          onChange={(event) => {
            state.speed.value = Number(event.currentTarget.value);
          }}
        >
          {SPEEDS.map((speed) => (
            <option key={speed} value={speed}>
              {speed}×
            </option>
          ))}
        </select>
      </div>
      <label>
        Step
        <input
          type="number"
          aria-label="Step number"
          value={state.stepNumber(step)}
          onChange={({ currentTarget: input }) => {
            state.pauseAt((input.valueAsNumber || 0) - state.stepNumber(0));
            input.valueAsNumber = state.stepNumber(state.wantedStep.value);
          }}
        />
        <span class="soft">to {state.stepNumber(state.steps.value.length - 1)}</span>
      </label>
    </div>
  );
}

function Readout({ step }: { step: StepSummary }) {
  const { count, misses } = tally(step, state.search.value.tag);
  return (
    <div class="readout">
      <p>
        <b>{words.milliseconds(costOf(step))}</b>{" "}
        {isGameTimed.value ? "in the game" : "in this page"}
      </p>
      <p>
        <b class="began">{words.count(step.began)}</b> began,{" "}
        <b class="ended">{words.count(step.ended)}</b> ended
      </p>
      {hasQueries.value && (
        <p>
          <b>{words.count(count)}</b> queries, <b class="missed">{words.count(misses)}</b> missed
        </p>
      )}
    </div>
  );
}

export function Timeline() {
  const hovered = useSignal<number | null>(null);
  const steps = state.steps.value;
  // The pointer may have rested here since a longer file was open.
  const hover = hovered.value !== null && hovered.value < steps.length ? hovered.value : null;
  const step = steps[hover ?? state.wantedStep.value];
  const stepAt = ({ clientX, currentTarget }: PointerEvent & { currentTarget: Element }) => {
    const { left, width } = currentTarget.getBoundingClientRect();
    const index = Math.floor(((clientX - left) / width) * steps.length);
    return Math.max(0, Math.min(index, steps.length - 1));
  };
  const placeOf = (index: number) => ({ left: `${(100 * (index + 0.5)) / steps.length}%` });
  if (!step || state.file.value?.kind !== "capture") {
    return null;
  }
  return (
    <footer class="timeline">
      <Transport />
      <div
        class="lanes"
        role="slider"
        tabIndex={0}
        aria-label="Timeline"
        aria-valuemin={state.stepNumber(0)}
        aria-valuemax={state.stepNumber(steps.length - 1)}
        aria-valuenow={state.shownStep.value?.number}
        onPointerDown={(event) => {
          event.currentTarget.setPointerCapture(event.pointerId);
          state.pauseAt(stepAt(event));
        }}
        onPointerMove={(event) => {
          hovered.value = stepAt(event);
          if (event.currentTarget.hasPointerCapture(event.pointerId)) {
            state.pauseAt(hovered.value);
          }
        }}
        onPointerLeave={() => {
          hovered.value = null;
        }}
      >
        {costLane.value}
        {eventLane.value}
        {hasQueries.value && queryLane.value}
        <span class="playhead" style={placeOf(state.wantedStep.value)} />
        {hover !== null && (
          <span class="playhead hover" style={placeOf(hover)}>
            <span>{step.number}</span>
          </span>
        )}
      </div>
      <Readout step={step} />
    </footer>
  );
}
