/** The panels about the whole world: the check's findings, and the step's counts. */
import { computed } from "@preact/signals";
import type { Finding, Statistics } from "../protocol";
import * as state from "../state";
import * as words from "../words";
import { Facts, Section } from "./parts";

/** Every way in which the replay may differ from the game, in any step. */
export const caveats = computed(() => {
  const steps = state.steps.value;
  const lacks = steps.reduce((bits, step) => bits | step.lacks, 0);
  const lost = steps.reduce((sum, step) => sum + step.lostQueries, 0);
  const differing = steps.filter((step) => !step.matches);
  return [
    state.earlyEnd.value,
    ...words.namesOfBits(lacks, words.LACKS),
    steps[0]?.isFromEarlierRelease &&
      "An earlier release wrote the capture. Its contacts have other bits, so only the pairs are compared.",
    lost > 0 && `The capture had no room for ${words.counted(lost, "query", "queries")}.`,
    differing[0] &&
      `In ${words.counted(differing.length, "step")}, from step ${differing[0].number} on, the pairs or contacts are not the game's.`,
  ].filter((text) => typeof text === "string");
});

function FindingCard({ finding }: { finding: Finding }) {
  const severity = words.SEVERITIES[finding.severity];
  const show = () => {
    state.select(finding.body, finding.otherBody);
    state.tab.value = "Bodies";
    state.wantsFraming.value = true;
  };
  return (
    <article class={`finding ${severity}`}>
      <p>
        <span class="severity">{severity}</span> {finding.text}
      </p>
      <p class="soft">{finding.cost}</p>
      <p>{finding.remedy}</p>
      {!!finding.body && (
        <button type="button" class="link" onClick={show}>
          Show an example
        </button>
      )}
    </article>
  );
}

export function CheckPanel() {
  const diagnosis = state.view.value?.diagnosis;
  if (!diagnosis) {
    return <p class="soft">Checking…</p>;
  }
  return (
    <>
      <Section title={`Findings (${diagnosis.findings.length})`}>
        {diagnosis.findings.map((finding, index) => (
          <FindingCard key={index} finding={finding} />
        ))}
        {diagnosis.findings.length === 0 && <p class="soft">The check finds nothing wrong.</p>}
      </Section>
      <Section title={`Advice (${diagnosis.advice.length})`}>
        {diagnosis.advice.map((text, index) => (
          <article key={index} class="finding">
            {text}
          </article>
        ))}
        {diagnosis.advice.length === 0 && (
          <p class="soft">The advisor sees no change that would make this step faster.</p>
        )}
      </Section>
    </>
  );
}

function Table({ head, rows }: { head: string[]; rows: [string, ...number[]][] }) {
  return (
    <table class="numbers">
      <tr>
        {head.map((name) => (
          <th key={name}>{name}</th>
        ))}
      </tr>
      {rows.map(([name, ...numbers], row) => (
        <tr key={row}>
          <td>{name}</td>
          {numbers.map((value, column) => (
            <td key={column}>{words.count(value)}</td>
          ))}
        </tr>
      ))}
    </table>
  );
}

function Counts({ statistics: { stages, trees } }: { statistics: Statistics }) {
  return (
    <>
      <Section title="Funnel">
        <Table
          head={["Stage", "Entered", "Rejected"]}
          rows={stages.flatMap(({ entered, rejected }, stage) =>
            entered ? [[words.STAGES[stage]?.name ?? "", entered, rejected]] : [],
          )}
        />
      </Section>
      <Section title="Trees">
        <Table
          head={["Tree", "Bodies", "Height", "Node tests"]}
          rows={trees.map((tree, index) => [
            tree.name || String(index),
            tree.bodies,
            tree.height,
            tree.nodeTests,
          ])}
        />
      </Section>
    </>
  );
}

export function StepPanel() {
  const step = state.shownStep.value;
  const statistics = state.view.value?.statistics;
  if (!step || !statistics) {
    return null;
  }
  if (state.file.value?.kind === "shape") {
    return <p class="soft">A cooked shape has no steps.</p>;
  }
  const unsupported = statistics.unsupportedPairs;
  return (
    <>
      <Section title={`Step ${step.number}`}>
        <Facts
          rows={[
            ["Results", step.matches ? "The same as the game's" : "Not the same as the game's"],
            ["In the game", step.gameMs > 0 && words.milliseconds(step.gameMs)],
            ["In this page", words.milliseconds(step.replayMs)],
            [
              "Bodies",
              `${words.count(step.bodies)}, of which ${words.count(step.changed)} changed`,
            ],
            ["Bounds pairs", words.count(step.pairs)],
            ["Contacts", words.count(step.contacts)],
            ["Unsupported", unsupported > 0 && words.counted(unsupported, "pair")],
            ["Events", `${words.count(step.began)} began, ${words.count(step.ended)} ended`],
            ["Queries", step.queries > 0 && words.count(step.queries)],
          ]}
        />
        {step.whole && (
          <p class="soft">
            Here this step sets up the whole world, so its counts and events are not the game's.
          </p>
        )}
      </Section>
      <Section title="What the capture could not hold">
        {caveats.value.map((text) => (
          <p key={text} class="warning">
            {text}
          </p>
        ))}
        {caveats.value.length === 0 && (
          <p class="soft">Nothing. Each step's pairs and contacts have the game's own hashes.</p>
        )}
      </Section>
      <Counts statistics={statistics} />
    </>
  );
}
