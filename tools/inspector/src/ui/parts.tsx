/** Small pieces that several panels use. */
import type { Signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { layerColour } from "../palette";
import type { BodyLabel, Excuse, Explanation, Layer } from "../protocol";
import * as state from "../state";
import { hex, RESPONSES, STAGES, slotOf, userData } from "../words";

const IGNORE = 1;

export function layerName(layer: Layer): string {
  return state.layersById.value.get(layer)?.name || `layer ${layer < 1024n ? layer : hex(layer)}`;
}

export function Swatch({ colour }: { colour: string }) {
  return <span class="swatch" style={{ background: colour }} />;
}

export function Section({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section aria-label={title}>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

/** Rows without a value are left out. */
export function Facts({ rows }: { rows: [string, ComponentChildren][] }) {
  return (
    <dl>
      {rows
        .filter(([, value]) => value || value === 0)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

export function BodyName({ label }: { label: BodyLabel }) {
  const layer = label.layer === undefined ? undefined : state.layersById.value.get(label.layer);
  return (
    <span class="body-name">
      {layer && <Swatch colour={layerColour(layer.colour)} />}
      <b>#{slotOf(label.id)}</b>
      {label.layer !== undefined && <bdi>{layerName(label.layer)}</bdi>}
      {!!label.userData && (
        <span class="soft" title="User data">
          data {userData(label.userData)}
        </span>
      )}
    </span>
  );
}

interface RowProps {
  onClick(event: MouseEvent): void;
  children: ComponentChildren;
}

export function Row({ onClick, children }: RowProps) {
  return (
    <button type="button" class="row" onClick={onClick}>
      {children}
    </button>
  );
}

export function Excuses({ list, onChoose }: { list: Excuse[]; onChoose(body: bigint): void }) {
  return list.map(({ body, why }) => (
    <Row key={body.id} onClick={() => onChoose(body.id)}>
      <BodyName label={body} />
      <span class="soft">{why.stage ? STAGES[why.stage]?.name : ""}</span>
      <span class="sentence">{why.text}</span>
    </Row>
  ));
}

interface CheckboxProps {
  checked: boolean;
  onChange(checked: boolean): void;
  disabled?: boolean;
  children: ComponentChildren;
}

export function Checkbox({ checked, onChange, disabled, children }: CheckboxProps) {
  return (
    <label class="checkbox">
      <input
        type="checkbox"
        checked={checked}
        disabled={disabled}
        onChange={(event) => onChange(event.currentTarget.checked)}
      />
      {children}
    </label>
  );
}

interface ChoiceProps<Option> {
  name: string;
  options: readonly Option[];
  chosen: Signal<Option>;
  look?: "segments" | "tabs";
}

export function Choice<Option extends string>(props: ChoiceProps<Option>) {
  const { name, options, chosen, look = "segments" } = props;
  return (
    <div class={look} role="radiogroup" aria-label={name}>
      {options.map((option) => (
        <label key={option}>
          <input
            type="radio"
            name={name}
            checked={chosen.value === option}
            onChange={() => {
              chosen.value = option;
            }}
          />
          {option}
        </label>
      ))}
    </div>
  );
}

/** The stages in order, with the library's sentence at the one that stops it. */
export function Funnel({ why, of }: { why: Explanation; of: "ofPair" | "ofQuery" }) {
  const isStopped = why.response === IGNORE;
  const stop = why.stage || STAGES.length;
  return (
    <ol class="funnel">
      {STAGES.slice(1).map((stage, index) => {
        const fate = index + 1 < stop ? "passed" : index + 1 === stop ? "stopped" : "unreached";
        return (
          <li key={stage.name} class={fate} aria-label={`${stage.name}: ${fate}`}>
            <b>{stage.name}</b>
            <span class="soft">{stage[of]}</span>
            {fate === "stopped" && <p>{why.text}</p>}
          </li>
        );
      })}
      {!why.stage && (
        <li class={isStopped ? "stopped" : "outcome"}>
          <b>Response</b>
          <span class="soft">{RESPONSES[why.response]}</span>
          <p>{why.text}</p>
        </li>
      )}
    </ol>
  );
}

export function More({ listed, total }: { listed: number; total: number }) {
  return total > listed ? (
    <p class="soft">
      The first {listed.toLocaleString("en")} of {total.toLocaleString("en")} are listed.
    </p>
  ) : null;
}
