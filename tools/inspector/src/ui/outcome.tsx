/** What a query hit, and why it missed the rest: for the user's casts and the game's queries. */
import type { Hit, Outcome, QueryFilter } from "../protocol";
import * as state from "../state";
import * as words from "../words";
import { BodyName, Excuses, Facts, Funnel, layerName, Row, Section } from "./parts";

function filterRows(filter: QueryFilter): [string, string | false | undefined][] {
  const set = (names?: (string | number)[]) => names && (names.join(", ") || "none");
  return [
    ["Only trees", set(filter.trees)],
    ["Only layers", set(filter.layers?.map(layerName))],
    ["As layer", set(filter.asLayer?.map(layerName))],
    ["Group bits", filter.groupBits !== undefined && words.hex(filter.groupBits)],
    ["Skips", words.namesOfBits(filter.skip, words.SKIPS).join(", ")],
    ["Ignores", filter.ignore.map((body) => `#${words.slotOf(body)}`).join(", ")],
    [
      "Words",
      filter.words.some(Boolean) &&
        `${filter.words.map(words.hex).join(", ")} (${words.WORD_RULES[filter.wordRule]})`,
    ],
  ];
}

function HitRow({ hit, isCast }: { hit: Hit; isCast: boolean }) {
  const details = [
    hit.startedInside && "starts inside",
    hit.normal.some(Boolean) &&
      `at ${words.reals(hit.position)}, normal ${words.reals(hit.normal)}`,
    hit.subShape > 0 && `sub-shape ${hit.subShape}`,
    hit.triangle !== undefined && `triangle ${hit.triangle}`,
    hit.material > 0 && `material ${hit.material}`,
  ];
  return (
    <Row onClick={() => state.select(hit.body.id)}>
      <BodyName label={hit.body} />
      <span class="soft">
        {hit.blocks ? "blocks" : "touches"}
        {isCast && ` after ${words.real(hit.distance)}`}
      </span>
      <span class="sentence">{details.filter(Boolean).join(" · ")}</span>
    </Row>
  );
}

export function OutcomeSections({ outcome }: { outcome: Outcome }) {
  const { hits, passed, why } = outcome;
  const chosen = state.view.value?.a;
  const others = passed.filter(({ body }) => body.id !== chosen?.label.id);
  return (
    <>
      {why && chosen && (
        <Section title={why.stage ? "Why it misses A" : "It hits A"}>
          <div class="heading">
            <span class="tag A">A</span>
            <BodyName label={chosen.label} />
          </div>
          <Funnel why={why} of="ofQuery" />
        </Section>
      )}
      <Section title="Hits">
        {hits.map((hit, index) => (
          <HitRow key={index} hit={hit} isCast={outcome.isCast} />
        ))}
        {hits.length === 0 && <p>It hits nothing.</p>}
        {outcome.hasMoreHits && <p class="soft">There are more than these.</p>}
      </Section>
      {others.length > 0 && (
        <Section title="In its way, and not hit">
          <Excuses list={others} onChoose={(body) => state.select(body)} />
        </Section>
      )}
      {!why && <p class="soft">Click any body to see why this did not hit it.</p>}
    </>
  );
}

export function QueryFacts({ outcome }: { outcome: Outcome }) {
  return (
    <Facts
      rows={[
        ["Shape", outcome.shape && words.describeShape(outcome.shape)],
        [outcome.isCast ? "From" : "At", words.reals(outcome.start)],
        ["Direction", outcome.isCast && words.reals(outcome.direction)],
        ["Length", outcome.isCast && words.real(outcome.length)],
        ["Mode", outcome.mode > 0 && words.QUERY_MODES[outcome.mode]],
        ["Flags", words.namesOfBits(outcome.flags >>> 8, words.QUERY_FLAGS).join(", ")],
        ...(outcome.filter ? filterRows(outcome.filter) : []),
      ]}
    />
  );
}
