/** The panel of the queries that the game asked. */
import { computed } from "@preact/signals";
import type { GameQuery, Outcome, QuerySearch, StepSummary } from "../protocol";
import * as state from "../state";
import * as words from "../words";
import { OutcomeSections, QueryFacts } from "./outcome";
import { BodyName, Checkbox, More, Row, Section } from "./parts";

export const hasQueries = computed(() =>
  state.steps.value.some((step) => step.queries + step.lostQueries > 0),
);

/** How many of a step's queries have the tag, and how many of those missed. */
export function tally(step: StepSummary, tag: number | null): { count: number; misses: number } {
  const triples = new Uint32Array(step.queryTally);
  const sum = { count: 0, misses: 0 };
  for (let at = 0; at < triples.length; at += 3) {
    if (tag === null || triples[at] === tag) {
      sum.count += triples[at + 1] ?? 0;
      sum.misses += triples[at + 2] ?? 0;
    }
  }
  return sum;
}

function nearestMatch(direction: 1 | -1): number | undefined {
  const { tag, onlyMisses } = state.search.value;
  for (let index = state.wantedStep.value + direction; ; index += direction) {
    const step = state.steps.value[index];
    if (!step) {
      return undefined;
    }
    if (tally(step, tag)[onlyMisses ? "misses" : "count"] > 0) {
      return index;
    }
  }
}

function refine(fields: Partial<QuerySearch>): void {
  state.search.value = { ...state.search.value, ...fields };
}

function JumpButton({ direction, name }: { direction: 1 | -1; name: string }) {
  const step = nearestMatch(direction);
  return (
    <button
      type="button"
      title="The nearest step that has a query of this tag and outcome"
      disabled={step === undefined}
      onClick={() => step !== undefined && state.pauseAt(step)}
    >
      {name}
    </button>
  );
}

function SearchForm() {
  const { tag, onlyMisses, meetingA } = state.search.value;
  return (
    <form onSubmit={(event) => event.preventDefault()}>
      <div class="fields">
        <input
          type="number"
          min={0}
          placeholder="Any tag"
          aria-label="Tag"
          value={tag ?? ""}
          onInput={({ currentTarget: { value } }) => refine({ tag: value ? Number(value) : null })}
        />
        <JumpButton direction={-1} name="‹ Earlier step" />
        <JumpButton direction={1} name="Later step ›" />
      </div>
      <div class="fields">
        <Checkbox checked={onlyMisses} onChange={(on) => refine({ onlyMisses: on })}>
          Only misses
        </Checkbox>
        <Checkbox
          checked={meetingA}
          disabled={!state.bodyA.value}
          onChange={(on) => refine({ meetingA: on })}
        >
          Only with A in their way
        </Checkbox>
      </div>
    </form>
  );
}

function titleOf({ kind, tag }: GameQuery): string {
  return `${words.QUERY_KINDS[kind] ?? "Query"}${tag ? `, tag ${tag}` : ""}`;
}

function GameAnswer({ query }: { query: GameQuery }) {
  if (query.body) {
    return <BodyName label={query.body} />;
  }
  return query.missed ? (
    <span class="missed">missed</span>
  ) : (
    <span>{query.count ? words.counted(query.count, "hit") : "hit something"}</span>
  );
}

function Chosen({ outcome, game }: { outcome: Outcome; game: GameQuery }) {
  return (
    <>
      <div class="heading">
        <b>{titleOf(game)}</b>
        <span class="soft">in the game:</span>
        <GameAnswer query={game} />
        <button
          type="button"
          class="quiet"
          aria-label="Back to the list"
          ref={(button) => {
            if (document.activeElement === document.body) {
              button?.focus();
            }
          }}
          onClick={() => {
            state.gameQuery.value = null;
          }}
        >
          ×
        </button>
      </div>
      {game.hadCallbacks && (
        <p class="warning">
          Its filter had callbacks, which a capture cannot hold. None runs here.
        </p>
      )}
      {!outcome.agrees && (
        <p class="warning">
          It answers differently here.
          {!game.hadCallbacks &&
            " The game may have changed the world between the step and this query, or used something that the Step panel lists."}
        </p>
      )}
      <QueryFacts outcome={outcome} />
      <OutcomeSections outcome={outcome} />
    </>
  );
}

export function QueriesPanel() {
  const { queries, probe, step = 0 } = state.view.value ?? {};
  const lost = state.shownStep.value?.lostQueries;
  if (!hasQueries.value) {
    return (
      <div class="welcome">
        <h2>This file holds no queries</h2>
        <p>
          To find the very ray that missed, start the capture with{" "}
          <code>slc_world_start_capture_with</code> and set <code>queries</code>.
        </p>
      </div>
    );
  }
  if (probe?.outcome?.game) {
    return <Chosen outcome={probe.outcome} game={probe.outcome.game} />;
  }
  const show = (index: number) => {
    state.pauseAt(step);
    state.gameQuery.value = { step, index };
  };
  return (
    <>
      <SearchForm />
      {probe?.error && <p class="warning">That query cannot be run here: {probe.error.text}.</p>}
      {!!lost && (
        <p class="warning">
          The capture had no room for {words.counted(lost, "query", "queries")} of this step. Raise
          its <code>query_limit</code>.
        </p>
      )}
      <Section title={`${words.counted(queries?.total ?? 0, "query", "queries")} at this step`}>
        {queries?.listed.map((query) => (
          <Row key={query.index} onClick={() => show(query.index)}>
            <span>{titleOf(query)}</span>
            <GameAnswer query={query} />
          </Row>
        ))}
        <More listed={queries?.listed.length ?? 0} total={queries?.total ?? 0} />
      </Section>
    </>
  );
}
