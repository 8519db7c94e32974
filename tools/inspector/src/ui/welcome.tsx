/** What the first panel shows while no body is chosen. */
import { batch } from "@preact/signals";
import { findSlot } from "../session";
import * as state from "../state";
import { Section } from "./parts";

/** Slots, steps and queries of sample.c. */
const PLAYER = 1;
const TRIGGER = 6;
const BARREL = 22;
const STEP_IN_THE_GATE = 165;
const FIRST_SHOT = { step: 0, index: 1 };

async function showTrigger(): Promise<void> {
  const [player, trigger] = await Promise.all([findSlot(PLAYER), findSlot(TRIGGER)]);
  batch(() => {
    state.pauseAt(STEP_IN_THE_GATE);
    state.select(player, trigger);
    state.wantsFraming.value = true;
  });
}

async function showShot(): Promise<void> {
  const barrel = await findSlot(BARREL);
  batch(() => {
    state.pauseAt(FIRST_SHOT.step);
    state.select(barrel);
    state.gameQuery.value = FIRST_SHOT;
    state.tab.value = "Queries";
    state.wantsFraming.value = true;
  });
}

function Tour() {
  return (
    <Section title="Try it on the sample">
      <button type="button" class="question" onClick={showTrigger}>
        Why does the gate's trigger never fire?
      </button>
      <button type="button" class="question" onClick={showShot}>
        Why does the shot go through the barrel?
      </button>
    </Section>
  );
}

export function Welcome() {
  return (
    <>
      <div class="welcome">
        <h2>Why did they not collide?</h2>
        <p>
          <b>Click</b> a body, or find it by its slot or user data, to see its settings and
          contacts.
        </p>
        <p>
          <b>Shift-click</b> a second one to follow the two through the funnel.
        </p>
        <p>
          <b>Cast</b> a ray or a shape, or find one of the game's own <b>Queries</b>, to see why it
          missed.
        </p>
        <p class="soft">
          Drop a capture or a cooked shape anywhere on this page. It never leaves your computer.
        </p>
      </div>
      {state.file.value?.isSample && !state.isScanning.value && <Tour />}
    </>
  );
}
