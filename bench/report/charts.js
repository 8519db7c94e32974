// Step time over the run, and the workers' timeline of the slowest step.

const OUTSIDE = {name: "adds and staging", colour: "var(--spent)"};

// Each band is a phase's time in every step that is shown.
function timeBands() {
    const phases = data.phases.map(({phase}, i) => (
        {name: phase, colour: phaseColour(i), ms: data.columns.map((step) => step.phase_ms[i])}));
    const rest = data.columns.map((step) => Math.max(0, step.ms - sum(step.phase_ms)));
    return [{...OUTSIDE, ms: rest}, ...phases].filter((band) => sum(band.ms) > 0);
}

function describeStep(bands, index) {
    const {step, ms} = data.columns[index];
    const lines = bands.filter((band) => band.ms[index] >= ms / 200)
                       .map((band) => `${band.name}: ${time(band.ms[index])}`);
    return [`Step ${step}: ${time(ms)}`, ...lines].join("\n");
}

function drawTimes() {
    const {columns} = data, bands = timeBands(), holder = byId("times");
    const width = holder.clientWidth, height = 250, left = 52, top = 8, bottom = height - 20;
    const limit = Math.max(data.slowest.ms, 1e-3) * 1.08, column = (width - left) / columns.length;
    const y = (ms) => bottom - (bottom - top) * ms / limit;
    const chart = figure("svg", {height, role: "img", "aria-label": "Step time by phase"});
    for (const ms of ticks(limit, 5)) {
        chart.append(figure("line", {class: "grid", x1: left, x2: width, y1: y(ms), y2: y(ms)}),
                     figure("text", {x: left - 6, y: y(ms) + 4, "text-anchor": "end"}, `${ms} ms`));
    }
    // Running totals, drawn from the highest down, so that no seam shows between bands.
    let totals = columns.map(() => 0);
    const stacked = bands.map((band) => {
        totals = totals.map((total, i) => total + band.ms[i]);
        const outline = totals.map((total, i) => `V${y(total)}H${left + (i + 1) * column}`).join("");
        return figure("path", {d: `M${left} ${bottom}${outline}V${bottom}Z`, fill: band.colour});
    });
    chart.append(...stacked.reverse());
    const first = Math.min(1, data.steps - 1), span = columns.length * data.column_stride;
    for (const step of ticks(first + span, 7 * (first + span) / span)) {
        const x = left + (width - left) * (step - first + 0.5) / span;
        if (Number.isInteger(step) && step >= first && x < width - 14) {
            chart.append(figure("text", {x, y: height - 4, "text-anchor": "middle"}, count(step)));
        }
    }
    const slowest = columns.findIndex(({step}) => step === data.slowest.step);
    chart.append(figure("circle", {class: "mark", r: 4, cx: left + (slowest + 0.5) * column,
                                   cy: y(data.slowest.ms)}));
    addTip(chart, (event) => {
        const index = Math.floor((event.clientX - chart.getBoundingClientRect().left - left) / column);
        return describeStep(bands, Math.max(0, Math.min(columns.length - 1, index)));
    });
    holder.replaceChildren(chart);
    byId("times-legend").replaceChildren(...bands.map((band) => swatch(band.colour, band.name)));
    byId("times-note").textContent =
        data.column_stride > 1 ? `the slowest of every ${count(data.column_stride)} steps` : "by phase";
}

function drawSpan([phase, task, worker, begin, end], x, laneTop, laneHeight) {
    const serial = task < 0, top = laneTop(worker);
    const box = {x: x(begin), width: Math.max(x(end) - x(begin) - 0.6, 0.5)};
    const drawn = figure("g", {}, figure("rect", {...box, y: top, height: laneHeight,
                                                  fill: phaseColour(phase)}));
    if (serial) {
        drawn.append(figure("rect", {...box, class: "serial", y: top + laneHeight - 4, height: 4}));
    }
    const what = serial ? "serial part" : `task ${task}`;
    addTip(drawn, () => `${data.phases[phase].phase}, ${what}: ${time(end - begin)}`);
    return drawn;
}

function drawTimeline() {
    const {spans, step, step_ms: stepMs} = data.slowest, holder = byId("timeline");
    const workers = spans.reduce((most, span) => Math.max(most, span[2] + 1), 1);
    const laneHeight = workers > 4 ? 13 : 26, pitch = laneHeight + 4;
    const width = holder.clientWidth, height = workers * pitch + 18, left = 62;
    const limit = Math.max(stepMs, 1e-4), x = (ms) => left + (width - left) * ms / limit;
    const laneTop = (worker) => worker * pitch;
    const chart = figure("svg", {height, role: "img", "aria-label": "Each worker's tasks"});
    for (let worker = 0; worker < workers; worker++) {
        chart.append(
            figure("rect", {class: "lane", x: left, y: laneTop(worker), width: width - left,
                            height: laneHeight}),
            figure("text", {x: 0, y: laneTop(worker) + laneHeight / 2 + 4}, `worker ${worker}`));
    }
    for (const span of spans) {
        chart.append(drawSpan(span, x, laneTop, laneHeight));
    }
    for (const ms of ticks(limit, 6).filter((tick) => x(tick) < width - 24)) {
        chart.append(figure("text", {x: x(ms), y: height - 3, "text-anchor": "middle"}, `${ms} ms`));
    }
    holder.replaceChildren(chart);
    byId("timeline-note").textContent =
        `step ${count(step)}, without its adds and staging; serial parts are underlined`;
}
