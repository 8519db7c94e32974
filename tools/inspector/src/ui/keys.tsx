/** The keyboard's commands, and the list of them. */
import { togglePlayback } from "../session";
import * as state from "../state";
import type { Viewport } from "../view/viewport";
import { chooseFile, showKeys } from "./header";
import { clickAt } from "./stage";

const TURN = Math.PI / 24;
const PAN_PIXELS = 40;
const ZOOM = 1.2;

const HELP = [
  ["Click, or Enter", "Choose the body at the pointer, or in the middle. Again: the one behind it"],
  ["Shift with those", "Choose a second body"],
  ["Drag, or W A S D", "Orbit"],
  ["Right-drag, or Shift with W A S D", "Pan"],
  ["Wheel, or + and −", "Zoom"],
  ["Double-click, or F", "Frame what is chosen"],
  ["0", "Frame everything"],
  ["Space", "Play or pause"],
  ["← and →", "One step; with Shift, ten"],
  ["Home and End", "The first and the last step"],
  ["/", "Find a body. Shift-Enter makes it the second"],
  ["1 to 5", "The panels"],
  ["C", "The next colouring"],
  ["O", "Open a file"],
  ["Esc", "Leave a field, or forget what is chosen"],
];

function commandsFor(viewport: Viewport | null, shift: boolean): Record<string, () => void> {
  const orbit = viewport?.orbit;
  const move = (left: number, up: number) => () =>
    shift ? orbit?.pan(left * PAN_PIXELS, up * PAN_PIXELS) : orbit?.turn(left * TURN, up * TURN);
  const step = (by: number) => () => state.pauseAt(state.wantedStep.value + (shift ? 10 * by : by));
  const panels = state.TABS.map((name, index) => [
    index + 1,
    () => {
      state.tab.value = name;
    },
  ]);
  return {
    ...Object.fromEntries(panels),
    w: move(0, 1),
    a: move(1, 0),
    s: move(0, -1),
    d: move(-1, 0),
    "+": () => orbit?.zoom(ZOOM),
    "=": () => orbit?.zoom(ZOOM),
    "-": () => orbit?.zoom(1 / ZOOM),
    f: () => viewport?.frameChoice(),
    0: () => viewport?.frameAll(),
    enter: () => viewport && void clickAt(viewport, shift),
    " ": togglePlayback,
    arrowleft: step(-1),
    arrowright: step(1),
    home: () => state.pauseAt(0),
    end: () => state.pauseAt(Number.POSITIVE_INFINITY),
    "/": () => document.querySelector<HTMLInputElement>("#find")?.select(),
    c: () => {
      const next = state.COLOURINGS.indexOf(state.colouring.value) + 1;
      state.colouring.value = state.COLOURINGS[next] ?? state.COLOURINGS[0];
    },
    o: chooseFile,
    "?": showKeys,
    escape: () => {
      state.placing.value = state.gameQuery.value = state.problem.value = null;
      state.select(0n);
    },
  };
}

/** A control keeps the keys that work it. */
function isForControl(target: Element, key: string): boolean {
  return (
    target.matches("select, [type=number], [type=search]") ||
    (target.matches("button, input") && (key === " " || key === "enter")) ||
    (target.matches("[type=radio], [type=range]") && /^(arrow|home|end)/.test(key))
  );
}

export function handleKey(event: KeyboardEvent, viewport: Viewport | null): void {
  const key = event.key.toLowerCase();
  const target = event.target as HTMLElement;
  if (event.ctrlKey || event.metaKey || event.altKey || target.closest("dialog")) {
    return;
  }
  const command = commandsFor(viewport, event.shiftKey)[key];
  if (isForControl(target, key)) {
    if (key === "escape") {
      document.querySelector("canvas")?.focus();
    }
  } else if (command) {
    event.preventDefault();
    command();
  }
}

export function KeysDialog() {
  return (
    <dialog aria-label="Keys">
      <form method="dialog" class="heading">
        <h2>Pointer and keys</h2>
        <button type="submit" class="quiet" aria-label="Close">
          ×
        </button>
      </form>
      <table>
        {HELP.map(([keys, action]) => (
          <tr key={keys}>
            <th>{keys}</th>
            <td>{action}</td>
          </tr>
        ))}
      </table>
    </dialog>
  );
}
