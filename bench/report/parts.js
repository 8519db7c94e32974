// What the page's sections share. Text enters the page only as text nodes, never as markup.

const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);

const PHASE_COLOURS = ["#5b8def", "#22b8cf", "#e8590c", "#94a3b8", "#2f9e6e",
                       "#f2b632", "#9775fa", "#e5508b", "#82b33a", "#a1785c"];
const LAYER_COLOURS = ["#8fa3bf", "#ffb13d", "#35c9b0", "#f06595", "#6ea8ff", "#b197fc",
                       "#a9e34b", "#ff7a59", "#66d9e8", "#e6d27a", "#c9c2b8"];
const phaseColour = (index) => PHASE_COLOURS[index % PHASE_COLOURS.length];
const layerColour = (index) => LAYER_COLOURS[index % LAYER_COLOURS.length];

const sum = (values) => values.reduce((total, value) => total + value, 0);
const count = (value) => value.toLocaleString("en-US", {maximumFractionDigits: value < 10 ? 1 : 0});
const plural = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
const digits = (value) => value >= 100 ? count(value) : value.toFixed(value >= 10 ? 1 : 2);
const percent = (part, whole) => whole ? `${(100 * part / whole).toFixed(1)}%` : "–";
const time = (ms) => ms >= 0.1 || ms === 0 ? `${digits(ms)} ms` : `${digits(ms * 1000)} µs`;
const size = (bytes) => bytes >= 1e5 ? `${digits(bytes / 1e6)} MB` : `${digits(bytes / 1e3)} kB`;

function element(tag, className, ...children) {
    const made = document.createElement(tag);
    made.className = className;
    made.append(...children);
    return made;
}

function figure(tag, attributes, ...children) {
    const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) {
        made.setAttribute(name, value);
    }
    made.append(...children);
    return made;
}

function swatch(colour, name) {
    const square = element("span", "swatch");
    square.style.background = colour;
    return element("span", "", square, name);
}

// A cell with a bar that fills `share` of it, of which the fraction `kept` is in colour.
function barCell(share, colour = "", kept = 1) {
    const parts = [element("i", ""), element("i", "")];
    parts[0].style.width = `${100 * kept}%`;
    parts[0].style.background = colour;
    parts[1].style.width = `${100 * (1 - kept)}%`;
    const bar = element("div", "bar", ...parts);
    bar.style.width = `${100 * (share || 0)}%`;
    return element("td", "chart", bar);
}

// A cell is a finished <td>, or its content. Returns the rows.
function fillTable(id, headings, rows) {
    const cell = (content) => content.tagName === "TD" ? content : element("td", "", content);
    const made = rows.map((row) => element("tr", "", ...row.map(cell)));
    byId(id).append(element("tr", "", ...headings.map((text) => element("th", "", text))), ...made);
    return made;
}

function addTip(target, describe) {
    const tip = byId("tip");
    target.addEventListener("pointermove", (event) => {
        tip.textContent = describe(event);
        tip.hidden = false;
        tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 24)}px`;
        tip.style.top = `${Math.min(event.clientY + 14, innerHeight - tip.offsetHeight - 8)}px`;
    });
    target.addEventListener("pointerleave", () => { tip.hidden = true; });
}

// Round values from 0 up to `limit`, about `wanted` of them.
function ticks(limit, wanted) {
    const power = 10 ** Math.floor(Math.log10(limit / wanted));
    const gap = power * [1, 2, 5, 10].find((times) => limit / (power * times) <= wanted);
    const length = Math.floor(limit / gap) + 1;
    return Array.from({length}, (_, i) => Number((i * gap).toPrecision(6)));
}
