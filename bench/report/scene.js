// The picture: bodies as solid boxes by layer, and one depth of the trees as wire boxes.

const view = {yaw: 0.6, pitch: 0.5, zoom: 1, panX: 0, panY: 0, hiddenLayers: new Set()};
const OTHER_LAYERS = LAYER_COLOURS.length - 1;
const BOX_BYTES = 14;

// A box is six 16-bit places within the picture's bounds, then two bytes that label it.
function unpackBoxes(text, bounds) {
    const bytes = new DataView(Uint8Array.from(atob(text), (c) => c.charCodeAt(0)).buffer);
    return Array.from({length: Math.floor(bytes.byteLength / BOX_BYTES)}, (_, i) => {
        const at = i * BOX_BYTES;
        const place = (axis, side) => bounds[axis] + (bounds[axis + 3] - bounds[axis]) *
                                      bytes.getUint16(at + 2 * (axis + 3 * side), true) / 65535;
        return {min: [0, 1, 2].map((axis) => place(axis, 0)),
                max: [0, 1, 2].map((axis) => place(axis, 1)),
                tree: bytes.getUint8(at + 12), label: bytes.getUint8(at + 13)};
    });
}

function currentPicture() {
    const picture = data.pictures[byId("scene-step").value];
    picture.boxes ??= {bodies: unpackBoxes(picture.bodies, picture.bounds),
                       nodes: unpackBoxes(picture.nodes, picture.bounds)};
    return picture;
}

// An orthographic camera that fits `bounds`: where the origin and a unit of each axis land.
function makeCamera(bounds, width, height) {
    const [cy, sy] = [Math.cos(view.yaw), Math.sin(view.yaw)];
    const [cp, sp] = [Math.cos(view.pitch), Math.sin(view.pitch)];
    const right = [cy, 0, -sy], down = [sy * sp, -cp, cy * sp], near = [sy * cp, sp, cy * cp];
    const extent = (row) => sum(row.map((part, a) => Math.abs(part) * (bounds[a + 3] - bounds[a])));
    const middle = (row) => sum(row.map((part, a) => part * (bounds[a + 3] + bounds[a]) / 2));
    const scale = view.zoom * 1.04 * Math.min(width / extent(right), height / extent(down));
    return {right: right.map((part) => part * scale), down: down.map((part) => part * scale), near,
            x: width / 2 + view.panX - middle(right) * scale,
            y: height / 2 + view.panY - middle(down) * scale};
}

const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

// Adds to the path the face across `axis` that is on the box's high or low side.
function traceFace(context, camera, box, axis, high) {
    const u = (axis + 1) % 3, v = (axis + 2) % 3, corner = [...box.min];
    corner[axis] = high ? box.max[axis] : box.min[axis];
    const x = camera.x + dot(camera.right, corner), y = camera.y + dot(camera.down, corner);
    const du = box.max[u] - box.min[u], dv = box.max[v] - box.min[v];
    const ux = camera.right[u] * du, uy = camera.down[u] * du;
    const vx = camera.right[v] * dv, vy = camera.down[v] * dv;
    context.moveTo(x, y);
    context.lineTo(x + ux, y + uy);
    context.lineTo(x + ux + vx, y + uy + vy);
    context.lineTo(x + vx, y + vy);
    context.lineTo(x, y);
}

// Each layer colour as lit on the faces across x, y and z.
const SHADES = LAYER_COLOURS.map((colour) => [0.58, 1, 0.78].map((light) => {
    const part = (at) => Math.round(parseInt(colour.slice(at, at + 2), 16) * light);
    return `rgb(${part(1)},${part(3)},${part(5)})`;
}));

// Far to near. Floors and other huge boxes go first, and faint, or they would hide the rest.
function drawBodies(context, camera, picture) {
    const span = Math.max(...[0, 1, 2].map((a) => picture.bounds[a + 3] - picture.bounds[a]));
    const order = picture.boxes.bodies.filter((box) => !view.hiddenLayers.has(box.label)).map((box) => {
        const huge = box.max.some((high, axis) => high - box.min[axis] > span / 8);
        return {box, huge, depth: dot(camera.near, box.min) + dot(camera.near, box.max)};
    }).sort((a, b) => b.huge - a.huge || a.depth - b.depth);
    for (const {box, huge} of order) {
        context.globalAlpha = huge ? 0.16 : 1;
        for (let axis = 0; axis < 3; axis++) {
            context.fillStyle = SHADES[box.label % SHADES.length][axis];
            context.beginPath();
            traceFace(context, camera, box, axis, camera.near[axis] > 0);
            context.fill();
        }
    }
}

// A tree of one layer takes its colour. A tree is hidden when all its layers are.
function drawNodes(context, camera, picture, depth) {
    const nodes = picture.boxes.nodes.filter((node) => node.label === depth);
    context.globalAlpha = nodes.length > 300 ? 0.4 : 0.8;
    for (const node of nodes) {
        const layers = data.layers.filter((layer) => layer.tree === node.tree);
        if (layers.length > 0 && layers.every((layer) => view.hiddenLayers.has(layer.label))) {
            continue;
        }
        context.strokeStyle = layers.length === 1 ? layerColour(layers[0].label) : "#e6ebf3";
        context.beginPath();
        for (const [axis, high] of [[0, false], [0, true], [1, false], [1, true]]) {
            traceFace(context, camera, node, axis, high);
        }
        context.stroke();
    }
}

function drawScene() {
    const canvas = byId("scene"), context = canvas.getContext("2d"), picture = currentPicture();
    const depth = Number(byId("scene-depth").value);
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.lineWidth = 0.7;
    const camera = makeCamera(picture.bounds, canvas.clientWidth, canvas.clientHeight);
    drawBodies(context, camera, picture);
    drawNodes(context, camera, picture, depth);

    const shownNodes = picture.boxes.nodes.filter((node) => node.label === depth).length;
    byId("step-value").textContent = count(picture.step);
    byId("depth-value").textContent = depth < 0 ? "none" : depth;
    byId("scene-note").textContent =
        `The bounds of ${count(picture.boxes.bodies.length)} of ${count(picture.body_count)} bodies` +
        (depth < 0 ? "." : `, and ${count(shownNodes)} of ${count(picture.node_counts[depth] ?? 0)} ` +
                           "nodes at this depth.");
}

function drawSceneSoon() {
    cancelAnimationFrame(view.request);
    view.request = requestAnimationFrame(drawScene);
}

function layerSwitch({label, name}) {
    const box = element("input", "");
    Object.assign(box, {type: "checkbox", checked: true});
    box.style.accentColor = layerColour(label);
    box.addEventListener("change", () => {
        view.hiddenLayers[box.checked ? "delete" : "add"](label);
        drawScene();
    });
    return element("label", "", box, name);
}

// Zooms in on the pointer, and from the closest view back out.
function zoomAt(event) {
    const canvas = event.target, out = view.zoom > 8;
    view.panX = out ? 0 : (view.panX + canvas.clientWidth / 2 - event.offsetX) * 3;
    view.panY = out ? 0 : (view.panY + canvas.clientHeight / 2 - event.offsetY) * 3;
    view.zoom = out ? 1 : view.zoom * 3;
    drawScene();
}

function setUpScene() {
    const canvas = byId("scene"), last = data.pictures.length - 1;
    const deepest = Math.max(...data.pictures.map((picture) => picture.node_counts.length)) - 1;
    Object.assign(byId("scene-step"), {max: last, value: last, oninput: drawScene});
    Object.assign(byId("scene-depth"), {max: deepest, value: Math.min(deepest, 1), oninput: drawScene});
    const others = data.layers.some((layer) => layer.label === OTHER_LAYERS);
    byId("scene-legend").append(
        ...data.layers.filter((layer) => layer.label !== OTHER_LAYERS).map(layerSwitch),
        ...others ? [layerSwitch({label: OTHER_LAYERS, name: "other layers"})] : []);
    canvas.addEventListener("dblclick", zoomAt);
    canvas.addEventListener("pointermove", (event) => {
        if (event.buttons) {
            view.yaw -= event.movementX / 150;
            view.pitch = Math.max(-1.5, Math.min(1.5, view.pitch + event.movementY / 150));
            drawSceneSoon();
        }
    });
}
