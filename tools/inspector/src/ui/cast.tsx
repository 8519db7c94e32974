/** The panel in which the user casts a ray or a shape. */
import { useEffect } from "preact/hooks";
import { Quaternion, Vector3 } from "three";
import type { Cast, Picked, Vector } from "../protocol";
import * as state from "../state";
import type { Orbit } from "../view/orbit";
import { boxOf, type Viewport } from "../view/viewport";
import { OutcomeSections } from "./outcome";
import { Checkbox, layerName } from "./parts";

const SHAPES = { Ray: -1, Sphere: 0, Capsule: 1, Box: 2 };

function tidy(value: number): number {
  return Number(value.toFixed(3));
}

function tidyVector(vector: Vector3): Vector {
  return [tidy(vector.x), tidy(vector.y), tidy(vector.z)];
}

function change(fields: Partial<Cast>): void {
  if (state.cast.value) {
    state.cast.value = { ...state.cast.value, ...fields };
  }
}

/** Moves one end, and keeps the cast long enough to go past the place that it aims at. */
function moveEnd(end: "from" | "towards", place: Vector3): void {
  const cast = state.cast.value;
  if (cast) {
    const gap = place.distanceTo(new Vector3(...(end === "from" ? cast.towards : cast.from)));
    change({ [end]: tidyVector(place), length: Math.max(cast.length, tidy(1.25 * gap)) });
  }
}

/** A cast that starts on a surface would hit it at once, so it starts a little above. */
export function placeEnd(end: "from" | "towards", { position, normal }: Picked): void {
  const { shape = -1, size = 0 } = state.cast.value ?? {};
  const lift = end === "from" ? (shape < 0 ? 0.2 : 3.2) * size : 0;
  moveEnd(end, new Vector3(...position).addScaledVector(new Vector3(...normal), lift));
}

function centreOfA(): Vector3 | undefined {
  const bounds = state.view.value?.a?.present?.bounds;
  return bounds && boxOf(bounds).getCenter(new Vector3());
}

/** Across the picture, since a ray from the camera is only a dot. */
function firstCast(orbit: Orbit | undefined): Cast {
  const distance = orbit?.distance ?? 10;
  const towards = centreOfA() ?? orbit?.target ?? new Vector3();
  const offset = new Vector3(-0.3, 0.2, 0.1);
  offset.applyQuaternion(orbit?.camera.quaternion ?? new Quaternion());
  return {
    shape: SHAPES.Ray,
    size: Number((distance / 80).toPrecision(1)),
    from: tidyVector(towards.clone().addScaledVector(offset, distance)),
    towards: tidyVector(towards),
    length: Number((0.6 * distance).toPrecision(2)),
    backFaces: false,
    asLayer: null,
  };
}

function NumberField(props: { name: string; value: number; onChange(value: number): void }) {
  return (
    <input
      type="number"
      step="any"
      aria-label={props.name}
      ref={(input) => {
        // What is being typed is left alone while the rest of the page changes.
        if (input && input !== document.activeElement) {
          input.valueAsNumber = props.value;
        }
      }}
      onInput={({ currentTarget: { valueAsNumber } }) => {
        if (Number.isFinite(valueAsNumber)) {
          props.onChange(valueAsNumber);
        }
      }}
    />
  );
}

function EndFields({ name, end, cast }: { name: string; end: "from" | "towards"; cast: Cast }) {
  const isPlacing = state.placing.value === end;
  return (
    <div class="fields">
      <span>{name}</span>
      {cast[end].map((value, axis) => (
        <NumberField
          key={axis}
          name={`${name} ${"xyz"[axis]}`}
          value={value}
          onChange={(typed) => change({ [end]: cast[end].with(axis, typed) })}
        />
      ))}
      <button
        type="button"
        aria-label={`Pick “${name}” in the scene`}
        aria-pressed={isPlacing}
        onClick={() => {
          state.placing.value = isPlacing ? null : end;
        }}
      >
        Pick
      </button>
    </div>
  );
}

function CastForm({ cast, viewport }: { cast: Cast; viewport: Viewport | null }) {
  const centre = centreOfA();
  return (
    <form onSubmit={(event) => event.preventDefault()}>
      <div class="fields">
        <span>Cast a</span>
        <select
          aria-label="What to cast"
          value={cast.shape}
          onChange={(event) => change({ shape: Number(event.currentTarget.value) })}
        >
          {Object.entries(SHAPES).map(([name, type]) => (
            <option key={name} value={type}>
              {name}
            </option>
          ))}
        </select>
        {cast.shape >= 0 && <span>{cast.shape === SHAPES.Box ? "half size" : "radius"}</span>}
        {cast.shape >= 0 && (
          <NumberField name="Size" value={cast.size} onChange={(size) => change({ size })} />
        )}
      </div>
      <EndFields name="From" end="from" cast={cast} />
      <EndFields name="Towards" end="towards" cast={cast} />
      <div class="fields">
        <span>Length</span>
        <NumberField name="Length" value={cast.length} onChange={(length) => change({ length })} />
        <button
          type="button"
          disabled={!viewport}
          onClick={() => viewport && moveEnd("from", viewport.orbit.camera.position)}
        >
          From camera
        </button>
        <button
          type="button"
          disabled={!centre}
          onClick={() => centre && moveEnd("towards", centre)}
        >
          Aim at A
        </button>
      </div>
      <div class="fields">
        <span>As layer</span>
        <select
          aria-label="As layer"
          value={String(cast.asLayer ?? "")}
          onChange={({ currentTarget: { value } }) =>
            change({ asLayer: value ? BigInt(value) : null })
          }
        >
          <option value="">None: hit everything</option>
          {[...state.layersById.value.keys()].map((layer) => (
            <option key={layer} value={String(layer)}>
              {layerName(layer)}
            </option>
          ))}
        </select>
        <Checkbox checked={cast.backFaces} onChange={(backFaces) => change({ backFaces })}>
          Back faces
        </Checkbox>
      </div>
    </form>
  );
}

export function CastPanel({ viewport }: { viewport: Viewport | null }) {
  const cast = state.cast.value;
  const { outcome, error } = state.view.value?.probe ?? {};
  useEffect(() => {
    if (!cast) {
      state.cast.value = firstCast(viewport?.orbit);
    }
  }, [cast, viewport]);
  return (
    <>
      {cast && <CastForm cast={cast} viewport={viewport} />}
      {error && <p class="warning">The library refuses this cast: {error.text}.</p>}
      {outcome && !outcome.game && <OutcomeSections outcome={outcome} />}
    </>
  );
}
