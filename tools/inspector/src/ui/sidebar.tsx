/** What is drawn, and how. */
import type { ComponentChildren } from "preact";
import { layerColour, palette } from "../palette";
import type { Layer } from "../protocol";
import * as state from "../state";
import * as words from "../words";
import { Checkbox, Choice, layerName, More, Section, Swatch } from "./parts";
import { hasQueries } from "./queries";

const MOST_LAYERS = 256;

function Key({ colours, names }: { colours: string[]; names: string[] }) {
  return (
    <p class="key">
      {names.map((name, index) => (
        <span key={name}>
          <Swatch colour={colours[index] ?? ""} />
          {name}
        </span>
      ))}
    </p>
  );
}

function Colouring() {
  const colouring = state.colouring.value;
  return (
    <Section title="Colour by">
      <Choice name="Colour by" options={state.COLOURINGS} chosen={state.colouring} />
      {colouring === "Motion" && <Key colours={palette.motions} names={words.MOTIONS} />}
      {colouring === "Cost" && (
        <>
          <p class="ramp">
            0 <span style={{ background: `linear-gradient(90deg, ${palette.costs.join()})` }} />
            {words.count(state.highestCost.value)}
          </p>
          <p class="key">Bounds pairs, and contact points that this step computed</p>
        </>
      )}
    </Section>
  );
}

interface ToggleProps {
  of: keyof typeof state.shown;
  name: string;
  /** Shown while it is on. */
  children?: ComponentChildren;
}

function Toggle({ of, name, children }: ToggleProps) {
  const isOn = state.shown[of];
  return (
    <>
      <Checkbox
        checked={isOn.value}
        onChange={(on) => {
          isOn.value = on;
        }}
      >
        {name}
      </Checkbox>
      {isOn.value && children}
    </>
  );
}

function TreeDepth() {
  const heights = state.view.value?.statistics.trees.map((tree) => tree.height) ?? [];
  return (
    <label class="slider">
      <input
        type="range"
        aria-label="Depth in the trees"
        max={Math.max(1, ...heights) - 1}
        value={state.treeDepth.value}
        onInput={(event) => {
          state.treeDepth.value = event.currentTarget.valueAsNumber;
        }}
      />
      depth {state.treeDepth.value}
    </label>
  );
}

function showLayer(layer: Layer, isShown: boolean): void {
  const others = state.hiddenLayers.value.filter((each) => each !== layer);
  state.hiddenLayers.value = isShown ? others : [...others, layer];
}

function Layers() {
  const layers = state.view.value?.scene.layers ?? [];
  return (
    <Section title="Layers">
      {layers.slice(0, MOST_LAYERS).map(({ layer, colour, bodies }) => (
        <Checkbox
          key={layer}
          checked={!state.hiddenLayers.value.includes(layer)}
          onChange={(on) => showLayer(layer, on)}
        >
          <Swatch colour={layerColour(colour)} />
          <bdi title={layerName(layer)}>{layerName(layer)}</bdi>
          <span class="soft count">{words.count(bodies)}</span>
        </Checkbox>
      ))}
      <More listed={MOST_LAYERS} total={layers.length} />
    </Section>
  );
}

export function Sidebar() {
  return (
    <aside class="sidebar" aria-label="Drawing">
      <Colouring />
      <Section title="Show">
        <Toggle of="contacts" name="Contacts">
          <Key colours={palette.contacts} names={["block", "touch", "apart"]} />
        </Toggle>
        {hasQueries.value && (
          <Toggle of="queries" name="The game's queries">
            <Key colours={palette.queries} names={["hit", "missed"]} />
          </Toggle>
        )}
        <Toggle of="bounds" name="Bounds" />
        <Toggle of="trees" name="Tree levels">
          <TreeDepth />
        </Toggle>
        <Toggle of="activeEdges" name="Active edges" />
      </Section>
      <Layers />
      <Section title="Up axis">
        <Choice name="Up axis" options={["Y", "Z"] as const} chosen={state.upAxis} />
      </Section>
    </aside>
  );
}
