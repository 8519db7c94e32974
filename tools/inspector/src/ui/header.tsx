/** The open file, and the ways to open another and to find a body. */
import { useSignal } from "@preact/signals";
import type { BodyLabel } from "../protocol";
import { find, openFile } from "../session";
import * as state from "../state";
import * as words from "../words";
import { BodyName, Row } from "./parts";
import { caveats } from "./reports";

function parseNumber(text: string): bigint | null {
  const digits = text.trim().replace(/^#/, "");
  return /^(\d+|0x[\da-f]+)$/i.test(digits) && BigInt(digits) < 1n << 64n ? BigInt(digits) : null;
}

function Finder() {
  const found = useSignal<BodyLabel[] | string | null>(null);
  const take = (body: BodyLabel, isSecond: boolean) => {
    found.value = null;
    state.choose(body.id, isSecond);
    state.wantsFraming.value = true;
    document.querySelector("canvas")?.focus();
  };
  const submit = async (text: string, isSecond: boolean) => {
    const value = parseNumber(text);
    const isSlot = text.includes("#");
    const bodies = (value === null ? [] : await find(value)).filter(
      (body) => !isSlot || BigInt(words.slotOf(body.id)) === value,
    );
    if (value === null) {
      found.value = "Give a number, such as 42 or 0x2a. #42 is only a slot.";
    } else if (bodies.length > 1) {
      found.value = bodies;
    } else if (bodies[0]) {
      take(bodies[0], isSecond);
    } else {
      found.value = `At this step no body has that slot${isSlot ? "" : " or user data"}.`;
    }
  };
  return (
    <search
      onFocusOut={({ currentTarget, relatedTarget }) => {
        if (!currentTarget.contains(relatedTarget as Node | null)) {
          found.value = null;
        }
      }}
    >
      <input
        id="find"
        type="search"
        aria-label="Find a body"
        placeholder="Find a body by #slot or user data"
        autocomplete="off"
        onKeyDown={(event) => {
          found.value = event.key === "Tab" || event.key === "Shift" ? found.value : null;
          if (event.key === "Enter") {
            void submit(event.currentTarget.value, event.shiftKey);
          }
        }}
      />
      {found.value && (
        <div class="found" role="status">
          {typeof found.value === "string" ? (
            <p>{found.value}</p>
          ) : (
            found.value.map((body) => (
              <Row key={body.id} onClick={(event) => take(body, event.shiftKey)}>
                <BodyName label={body} />
              </Row>
            ))
          )}
        </div>
      )}
    </search>
  );
}

function Fidelity() {
  const count = caveats.value.length;
  return (
    <button
      type="button"
      class={`fidelity ${count ? "warning" : ""}`}
      onClick={() => {
        state.tab.value = "Step";
      }}
    >
      {count ? words.counted(count, "caveat") : "Replays exactly"}
    </button>
  );
}

function FileSummary({ file }: { file: state.OpenFile }) {
  const steps = state.steps.value;
  const bodies = words.counted(state.shownStep.value?.bodies ?? 0, "body", "bodies");
  return (
    <>
      <bdi class="file-name">{file.name}</bdi>
      <span class="soft">
        {file.kind === "shape"
          ? `cooked shape · ${words.counted(file.size, "byte")}`
          : `${bodies} · ${words.counted(steps.length, "step")}`}
      </span>
      {state.isScanning.value && (
        <progress aria-label="Reading the steps" max={file.size} value={steps.at(-1)?.offset} />
      )}
      {file.kind === "capture" && (!state.isScanning.value || caveats.value.length > 0) && (
        <Fidelity />
      )}
    </>
  );
}

export function chooseFile(): void {
  document.querySelector<HTMLInputElement>("#file")?.click();
}

export function showKeys(): void {
  document.querySelector("dialog")?.showModal();
}

export function Header() {
  return (
    <header>
      <h1>
        Sluice <span>inspector</span>
      </h1>
      <div class="file">{state.file.value && <FileSummary file={state.file.value} />}</div>
      <Finder />
      <button type="button" class="primary" onClick={chooseFile}>
        Open…
      </button>
      <button type="button" onClick={showKeys}>
        Keys
      </button>
      <input
        id="file"
        type="file"
        hidden
        onChange={({ currentTarget: input }) => {
          if (input.files?.[0]) {
            void openFile(input.files[0]);
          }
          input.value = "";
        }}
      />
    </header>
  );
}
