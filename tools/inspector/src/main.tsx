/** Lays out the page, and opens the sample. */
import { signal } from "@preact/signals";
import { render } from "preact";
import { sampleFile } from "./embedded";
import { openFile, startSession } from "./session";
import * as state from "./state";
import { BodiesPanel } from "./ui/bodies";
import { CastPanel } from "./ui/cast";
import { Header } from "./ui/header";
import { handleKey, KeysDialog } from "./ui/keys";
import { Choice } from "./ui/parts";
import { QueriesPanel } from "./ui/queries";
import { CheckPanel, StepPanel } from "./ui/reports";
import { Sidebar } from "./ui/sidebar";
import { Stage, viewport } from "./ui/stage";
import { Timeline } from "./ui/timeline";

const isDragging = signal(false);

function Panel() {
  const tab = state.tab.value;
  return (
    <aside class="panel" aria-label="Questions">
      <Choice name="Panel" look="tabs" options={state.TABS} chosen={state.tab} />
      <div
        class="content"
        key={tab === "Bodies" ? `${state.bodyA.value} ${state.bodyB.value}` : tab}
      >
        {tab === "Bodies" && <BodiesPanel />}
        {tab === "Cast" && <CastPanel viewport={viewport.value} />}
        {tab === "Queries" && <QueriesPanel />}
        {tab === "Check" && <CheckPanel />}
        {tab === "Step" && <StepPanel />}
      </div>
    </aside>
  );
}

function Page() {
  return (
    <div class="page" aria-busy={state.isBusy.value}>
      <Header />
      <Sidebar />
      <Stage />
      <Panel />
      <Timeline />
      <KeysDialog />
      {isDragging.value && <div class="drop">Drop a capture or a cooked shape</div>}
    </div>
  );
}

addEventListener("keydown", (event) => handleKey(event, viewport.value));
addEventListener("dragover", (event) => {
  event.preventDefault();
  isDragging.value = event.dataTransfer?.types.includes("Files") ?? false;
});
addEventListener("dragleave", (event) => {
  isDragging.value &&= event.relatedTarget !== null;
});
addEventListener("drop", (event) => {
  event.preventDefault();
  isDragging.value = false;
  if (event.dataTransfer?.files[0]) {
    void openFile(event.dataTransfer.files[0]);
  }
});

render(<Page />, document.body);
startSession();
void openFile(sampleFile(), true);
