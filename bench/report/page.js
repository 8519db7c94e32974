// The heading, the findings and the tables; then the whole page.

function notices() {
    const lacks = data.capture_lacks ?? [];
    const differing = Math.max(data.steps_with_other_pairs ?? 0, data.steps_with_other_contacts ?? 0);
    return [
        data.cut_short && "The capture was cut short, and is replayed up to its last whole step.",
        lacks.length > 0 && `The capture cannot hold the host's ${lacks.join(", ")}.`,
        differing > 0 && `The results of ${plural(differing, "step")} differ from the captured ones.`,
    ].filter(Boolean).join(" ");
}

function fillHeading() {
    const {step_ms: ms} = data, title = data.scene ?? data.file.split("/").at(-1);
    document.title = `${title} – Sluice report`;
    byId("title").textContent = title;
    byId("setup").textContent = [`${count(data.bodies)} bodies`, plural(data.steps, "step"),
                                 plural(data.threads, "thread"), data.simd.toUpperCase()].join(" · ");
    byId("notice").textContent = notices();
    byId("notice").hidden = !notices();
    const times = data.steps === 1 ? [] :
        [["Mean step", ms.mean], ["99th percentile", ms.p99], ["Slowest step", ms.max]];
    const figures = [
        ...[...times, ["First step", ms.first]].map(([name, value]) => [name, time(value)]),
        ["Pairs a step", count(data.total_pairs / data.steps)],
        ["Contacts a step", count(data.total_contacts / data.steps)],
        ["Peak memory", size(data.peak_bytes)]];
    byId("figures").append(
        ...figures.map(([name, value]) => element("div", "figure", name, element("b", "", value))));
}

function findingCard(tone, kind, text, details) {
    const lines = details.map(([name, detail]) =>
        element("p", "detail", element("b", "", `${name} `), detail));
    return element("div", `finding ${tone}`, element("div", "kind", kind), element("p", "", text),
                   ...lines);
}

function fillFindings() {
    const kinds = {note: "Note", slow: "Slower than it need be", missing: "Missed collisions"};
    const cards = [
        ...data.findings.map(({severity, text, cost, remedy}) =>
            findingCard(severity, kinds[severity], text, [["Cost", cost], ["Remedy", remedy]])),
        ...data.advice.map(({text, option}) =>
            findingCard("advice", "Advice", text,
                        option ? [["Try it on a capture", element("code", "", option)]] : []))];
    if (cards.length === 0) {
        cards.push(findingCard("clear", "All clear",
                               "The checks found nothing wrong, and the advisor has no better set-up.", []));
    }
    byId("findings").append(...cards);
}

// Several stages run fused in the same phases, so they have one time between them.
function costCell(names, stages, units, unitName) {
    const ms = sum(data.phases.filter((phase) => names.includes(phase.phase)).map((phase) => phase.work_ms));
    const cell = element("td", "cost", element("b", "", time(ms)),
                         `${percent(ms, sum(data.phases.map((phase) => phase.work_ms)))} of the work`);
    if (units >= 1) {
        cell.append(element("div", "", `${digits(ms * 1e6 / units)} ns a ${unitName}`));
    }
    cell.rowSpan = stages;
    return cell;
}

function fillFunnel() {
    const {funnel} = data, widest = Math.max(...funnel.map((stage) => stage.in_per_step));
    const rows = funnel.map(({stage, counts, in_per_step: entered, rejected}) => [
        stage, element("td", "words soft", counts),
        barCell(entered / widest, "", entered ? 1 - rejected / entered : 0), count(entered),
        count(rejected), percent(rejected, entered)]);
    rows[0].push(costCell(["search"], 3, data.node_tests_per_step, "node test"));
    rows[3].push(costCell(["contact screen", "contacts"], 4, funnel[5].in_per_step, "pair of shapes"));
    fillTable("funnel", ["Stage", "", "", "In", "Rejected", "Share", ""], rows).forEach((row, i) => {
        row.classList.toggle("idle", funnel[i].in_per_step === 0);
    });
}

function fillPhases() {
    const longest = Math.max(...data.phases.map((phase) => phase.wall_ms));
    fillTable("phases", ["Phase", "", "Time", "Work", "Serial", "Tasks"], data.phases.map((phase, i) => [
        swatch(phaseColour(i), phase.phase), barCell(phase.wall_ms / longest, phaseColour(i)),
        time(phase.wall_ms), time(phase.work_ms), time(phase.serial_ms), count(phase.tasks)]));
}

function fillProjection() {
    const {work_ms: work, critical_path_ms: path, serial_share: serial, projection} = data.parallelism;
    const row = (name, ms) => [name, barCell(ms / work), time(ms), `${digits(work / ms || 1)}×`];
    fillTable("projection", ["Cores", "", "Step", "Speed-up"], [
        row("1: all the work", work),
        ...projection.map(({cores, projected_ms: ms}) => row(`${cores}`, ms)),
        row("Any: the critical path", path)]);
    byId("projection-note").textContent =
        `${percent(serial, 1)} of the work is serial. The projection deals this run's tasks to more ` +
        "cores. It leaves out adds and staging, the time to wake a worker, and contention for memory.";
}

function fillTrees() {
    fillTable("trees", ["Tree", "Bodies", "Height", "Quality", "Node tests", "Rebuilds", "Refits"],
              data.trees.map((tree) => [
                  tree.tree, count(tree.bodies), count(tree.height), tree.quality.toFixed(2),
                  count(tree.node_tests), count(tree.rebuilds + tree.partial_rebuilds),
                  count(tree.refits)]));
    fillTable("layers", ["Layer", "Tree", "Bodies", "Static"], data.layers.map((layer) => [
        swatch(layerColour(layer.label), layer.name), data.trees[layer.tree].tree,
        count(layer.bodies), count(layer.static_bodies)]));
    if (data.layer_count > data.layers.length) {
        byId("layers").after(element("p", "note", `Of ${count(data.layer_count)} layers in all.`));
    }
}

function fillMemory() {
    const total = sum(data.memory.map((owner) => owner.bytes));
    const row = (name, bytes) => [name, barCell(bytes / total), size(bytes),
                                  data.bodies ? `${count(bytes / data.bodies)} B` : "–"];
    fillTable("memory", ["Owner", "", "Held", "For each body"],
              [...data.memory.map((owner) => row(owner.owner, owner.bytes)), row("In all", total)]);
}

function drawAll() {
    drawTimes();
    drawTimeline();
    drawScene();
}

fillHeading();
fillFindings();
fillFunnel();
fillPhases();
fillProjection();
fillTrees();
fillMemory();
setUpScene();
drawAll();
addEventListener("resize", drawAll);
document.body.dataset.state = "ready";
