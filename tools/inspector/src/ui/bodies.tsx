/** The panel of the chosen body, or pair. */
import type { Body, Manifold, PresentBody, Spell } from "../protocol";
import * as state from "../state";
import * as words from "../words";
import { BodyName, Excuses, Facts, Funnel, More, Row, Section } from "./parts";
import { Welcome } from "./welcome";

const EXACTLY_ZERO = -1;

function StepLink({ step }: { step: number }) {
  return (
    <button type="button" class="link" onClick={() => state.pauseAt(step)}>
      {state.stepNumber(step)}
    </button>
  );
}

function SpellRow({ spell, now }: { spell: Spell; now: number }) {
  const { other, began, ended, reason = 0 } = spell;
  const percent = (step: number) => (100 * step) / state.steps.value.length;
  const end = ended ?? state.steps.value.length;
  return (
    <tr class={began <= now && now < end ? "current" : ""}>
      <td>
        <button type="button" class="link" onClick={() => state.choose(other, true)}>
          #{words.slotOf(other)}
        </button>
      </td>
      <td title={began ? "" : "They may have touched before the capture began"}>
        {began ? "" : "≤ "}
        <StepLink step={began} />
      </td>
      <td>
        {ended === undefined ? "–" : <StepLink step={ended} />}
        {reason > 0 && <span class="soft"> {words.END_REASONS[reason]}</span>}
      </td>
      <td class="track">
        <span style={{ marginLeft: `${percent(began)}%`, width: `${percent(end - began)}%` }} />
      </td>
    </tr>
  );
}

function Spells({ now }: { now: number }) {
  const { spells = [], total } = state.history.value ?? {};
  return (
    <Section title={state.isScanning.value ? "Began and ended, so far" : "Began and ended"}>
      {total === 0 && <p class="soft">No event in any step.</p>}
      {spells.length > 0 && (
        <table>
          <tr>
            <th>With</th>
            <th>Began</th>
            <th>Ended</th>
            <th />
          </tr>
          {spells.map((spell) => (
            <SpellRow key={`${spell.other} ${spell.began}`} spell={spell} now={now} />
          ))}
        </table>
      )}
      {!!total && total > spells.length && (
        <p class="soft">Of {words.count(total)}, these begin or end nearest to this step.</p>
      )}
    </Section>
  );
}

function withDefault(value: number, usual: string): string {
  return value === EXACTLY_ZERO ? "0" : value === 0 ? usual : words.real(value);
}

function Settings({ body, present }: { body: Body; present: PresentBody }) {
  const { layer = 0n, userData = 0n } = body.label;
  const tree = state.layersById.value.get(layer)?.tree ?? 0;
  const hexes = (values: number[]) => values.some(Boolean) && values.map(words.hex).join(", ");
  const combined = (rule: number) => (rule ? ` (${words.COMBINES[rule]})` : "");
  const [group, subgroup] = present.group;
  return (
    <Facts
      rows={[
        ["Shape", words.describeShape(present.shape)],
        ["Motion", words.MOTIONS[present.motion]],
        ["Flags", words.namesOfBits(present.flags, words.BODY_FLAGS).join(", ")],
        ["Layer", layer < 1024n ? String(layer) : words.hex(layer)],
        ["Tree", state.view.value?.statistics.trees[tree]?.name || String(tree)],
        ["User data", `${userData} (${words.hex(userData)})`],
        ["Position", present.shape && words.reals(present.position)],
        ["Rotation", present.shape && words.reals(present.rotation)],
        ["Bounds min", words.reals(present.bounds.min)],
        ["Bounds max", words.reals(present.bounds.max)],
        ["Group", group > 0 && `${group}, subgroup ${subgroup}`],
        ["Solver bits", hexes(present.solverBits)],
        ["Words", hexes(present.words)],
        ["Friction", withDefault(present.friction, "0.5") + combined(present.frictionCombine)],
        ["Restitution", words.real(present.restitution) + combined(present.restitutionCombine)],
        ["Margin", withDefault(present.margin, "half the world's")],
        ["Dominance", present.dominance !== 0 && present.dominance],
      ]}
    />
  );
}

function Heading({ name, body, onClear }: { name: string; body: Body; onClear(): void }) {
  return (
    <div class="heading">
      <span class={`tag ${name}`}>{name}</span>
      <BodyName label={body.label} />
      {!body.present && <span class="soft">not in the world at this step</span>}
      <button type="button" class="quiet" aria-label={`Forget ${name}`} onClick={onClear}>
        ×
      </button>
    </div>
  );
}

function distanceText(distance: number): string {
  return `${words.real(Math.abs(distance))} ${distance > 0 ? "apart" : "deep"}`;
}

function Contacts({ present }: { present: PresentBody }) {
  return (
    <Section title={`Contacts (${words.count(present.contactCount)})`}>
      {present.contacts.map(({ other, blocks, points, distance }) => (
        <Row key={other.id} onClick={() => state.choose(other.id, true)}>
          <BodyName label={other} />
          <span class="soft">
            {blocks ? "" : "touch · "}
            {words.counted(points, "point")} · {distanceText(distance)}
          </span>
        </Row>
      ))}
      <More listed={present.contacts.length} total={present.contactCount} />
    </Section>
  );
}

function ManifoldFacts({ manifold }: { manifold: Manifold }) {
  const points = manifold.points.map(
    ({ position, distance, triangle }, index): [string, string] => [
      `Point ${index + 1}`,
      `${words.reals(position)} · ${distanceText(distance)}${triangle === undefined ? "" : ` · triangle ${triangle}`}`,
    ],
  );
  return (
    <Facts
      rows={[
        ["Normal, A to B", words.reals(manifold.normal)],
        ["Sub-shapes", manifold.subShapes.some(Boolean) && manifold.subShapes.join(" and ")],
        ...points,
      ]}
    />
  );
}

function PairPanel({ a, b, now }: { a: Body; b: Body; now: number }) {
  const { why, manifolds = [] } = state.view.value?.pair ?? {};
  return (
    <>
      <Heading name="A" body={a} onClear={() => state.select(b.label.id)} />
      <Heading name="B" body={b} onClear={() => state.select(a.label.id)} />
      {why && (
        <Section title={why.stage ? "Why they do not collide" : "Nothing stops them"}>
          <Funnel why={why} of="ofPair" />
        </Section>
      )}
      {manifolds.length > 0 && (
        <Section title={words.counted(manifolds.length, "manifold")}>
          {manifolds.map((manifold, index) => (
            <ManifoldFacts key={index} manifold={manifold} />
          ))}
        </Section>
      )}
      <Spells now={now} />
      {[a, b].map(
        (body, index) =>
          body.present && (
            <Section key={body.label.id} title={`Settings of ${"AB"[index]}`}>
              <Settings body={body} present={body.present} />
            </Section>
          ),
      )}
    </>
  );
}

function BodyPanel({ body, now }: { body: Body; now: number }) {
  const { present } = body;
  return (
    <>
      <Heading name="A" body={body} onClear={() => state.select(0n)} />
      {present && <Settings body={body} present={present} />}
      {present?.shape && <Contacts present={present} />}
      {!!present?.neighbours.length && (
        <Section title="Near, with no contact">
          <Excuses list={present.neighbours} onChoose={(other) => state.choose(other, true)} />
        </Section>
      )}
      <Spells now={now} />
    </>
  );
}

export function BodiesPanel() {
  const { a, b, step = 0 } = state.view.value ?? {};
  if (a && b) {
    return <PairPanel a={a} b={b} now={step} />;
  }
  if (a) {
    return <BodyPanel body={a} now={step} />;
  }
  return <Welcome />;
}
