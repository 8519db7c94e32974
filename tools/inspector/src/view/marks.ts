/** Draws what is not a solid: contacts, boxes and queries. bridge/scene.c has the same layouts. */
import { GreaterDepth, Group, type IUniform, LineSegments, Mesh, ShaderMaterial } from "three";
import { palette } from "../palette";
import type { Outcome, Scene, Vector } from "../protocol";
import { COMMON_GLSL, chosenSlots, glslColour, glslColours, Instances } from "./instances";

const BOX = { low: 3, high: 3, tint: 1 };
const CONTACT = { place: 3, direction: 3, kind: 1, slots: 2 };
const STROKE = { start: 3, stop: 3, kind: 1 };

/** Beyond this many points, only the chosen bodies' contacts show through what hides them. */
const MOST_SEEN_THROUGH = 2000;

/** The probe's strokes follow the game's hits and misses. */
const PATH = 2;
const REST_OF_PATH = 3;
const NORMAL = 4;

const BOX_SHADER = `
  ${COMMON_GLSL}
  attribute uvec3 low, high;
  attribute uint tint;
  varying vec4 colour;

  void main() {
    int edge = gl_VertexID / 2, axis = edge / 4;
    vec3 side;
    side[axis] = float(gl_VertexID % 2);
    side[(axis + 1) % 3] = float(edge % 2);
    side[(axis + 2) % 3] = float(edge / 2 % 2);
    // A plane's box is cut down to what a depth buffer can hold.
    vec3 corner = mix(uintBitsToFloat(low), uintBitsToFloat(high), greaterThan(side, vec3(0.5)));
    gl_Position = project(clamp(corner, cameraPosition - 1e5, cameraPosition + 1e5), vec3(0.0));
    colour = vec4(mix(layerColour(tint), vec3(1.0), 0.35), 0.75);
  }
`;

const BOX_FRAGMENT_SHADER = "varying vec4 colour; void main() { gl_FragColor = colour; }";

/** A stroke is a line of a constant width in pixels with a dot at one end: two quads. */
const STROKE_GLSL = `
  ${COMMON_GLSL}
  uniform vec2 halfScreen;
  uniform float viewDistance;
  varying vec4 colour;
  varying vec2 inDot;

  void stroke(vec4 dotted, vec4 other, float lineRadius, float dotRadius) {
    int id = gl_VertexID % 6;
    vec2 corner = vec2(id == 1 || id == 3 || id == 4, id == 2 || id == 4 || id == 5) * 2.0 - 1.0;
    float near = viewDistance / 50.0;
    if (gl_VertexID >= 6) {
      inDot = corner;
      gl_Position = dotted + vec4(corner * dotRadius / halfScreen, 0.0, 0.0) * dotted.w;
    } else if (max(dotted.w, other.w) > near) {
      // An end behind the camera has no place on the screen, so the line is cut before it.
      vec4 cut = mix(dotted, other, (near - dotted.w) / (other.w - dotted.w));
      vec4 a = dotted.w < near ? cut : dotted, b = other.w < near ? cut : other;
      vec2 along = normalize((b.xy / b.w - a.xy / a.w) * halfScreen + 1e-6);
      vec4 end = corner.x < 0.0 ? a : b;
      inDot = vec2(0.0);
      gl_Position = end + vec4(vec2(-along.y, along.x) * corner.y * lineRadius / halfScreen, 0.0, 0.0) * end.w;
    } else {
      gl_Position = vec4(0.0);
    }
    // Towards the eye by a hair, so that a dot is not half buried in the surface that it marks.
    gl_Position.z -= 1e-4 * viewDistance;
  }
`;

const STROKE_FRAGMENT_SHADER = `
  varying vec4 colour;
  varying vec2 inDot;

  void main() {
    float radius = length(inDot);
    gl_FragColor = vec4(colour.rgb * (1.0 - 0.7 * smoothstep(0.6, 0.85, radius)),
                        colour.a * (1.0 - smoothstep(0.85, 1.0, radius)));
  }
`;

const CONTACT_SHADER = `
  ${STROKE_GLSL}
  ${glslColours("CONTACT_COLOURS", palette.contacts)}
  uniform float hiddenOpacity;
  attribute uvec3 place, direction;
  attribute uint kind;
  attribute uvec2 slots;

  void main() {
    bool hasA = any(equal(ivec2(slots), ivec2(chosenSlots.x)));
    bool hasB = any(equal(ivec2(slots), ivec2(chosenSlots.y)));
    bool isChosen = hasA && (hasB || chosenSlots.y < 0);
    colour = vec4(CONTACT_COLOURS[kind], 1.0);
  #ifdef HIDDEN_PART
    colour.a = isChosen ? 1.0 : hiddenOpacity;
  #endif
    vec3 at = uintBitsToFloat(place), normal = uintBitsToFloat(direction);
    float size = colour.a == 0.0 ? 0.0 : isChosen ? 1.6 : 1.0;
    stroke(project(at, vec3(0.0)), project(at, normal * viewDistance * 0.012 * size), 0.6 * size, 3.0 * size);
  }
`;

const QUERY_SHADER = `
  ${STROKE_GLSL}
  ${glslColours("QUERY_COLOURS", palette.queries)}
  attribute uvec3 start, stop;
  attribute uint kind;

  void main() {
    vec3 from = uintBitsToFloat(start), to = uintBitsToFloat(stop);
    if (kind == ${NORMAL}u) {
      colour = vec4(${glslColour(palette.contacts[0] ?? "")}, 1.0);
      stroke(project(from, vec3(0.0)), project(from, to * viewDistance * 0.04), 1.2, 6.0);
    } else if (kind >= ${PATH}u) {
      colour = vec4(${glslColour(palette.probe)}, kind == ${PATH}u ? 1.0 : 0.3);
      stroke(project(from, vec3(0.0)), project(to, vec3(0.0)), kind == ${PATH}u ? 1.3 : 0.6, kind == ${PATH}u ? 5.0 : 0.0);
    } else {
      colour = vec4(QUERY_COLOURS[kind], 0.85);
      stroke(project(to, vec3(0.0)), project(from, vec3(0.0)), 0.6, 3.0);
    }
  #ifdef HIDDEN_PART
    colour.a *= kind == ${NORMAL}u ? 1.0 : 0.3;
  #endif
  }
`;

function probeStrokes(outcome: Outcome | undefined): Uint32Array {
  const strokes: [Vector, Vector, number][] = [];
  if (outcome) {
    strokes.push([outcome.stop, outcome.end, REST_OF_PATH], [outcome.start, outcome.stop, PATH]);
    for (const { position, normal } of outcome.hits) {
      // An overlap's hits have no place.
      if (normal.some(Boolean)) {
        strokes.push([position, normal, NORMAL]);
      }
    }
  }
  const floats = Float32Array.from(strokes.flat(2));
  const words = new Uint32Array(floats.buffer);
  for (let at = 6; at < words.length; at += 7) {
    words[at] = floats[at] ?? 0;
  }
  return words;
}

export class Marks extends Group {
  private readonly bounds = new Instances(BOX, 24);
  private readonly nodes = new Instances(BOX, 24);
  private readonly contacts = new Instances(CONTACT, 12);
  private readonly queries = new Instances(STROKE, 12);
  private readonly probe = new Instances(STROKE, 12);
  private readonly hiddenOpacity = { value: 0 };

  constructor(shared: Record<string, IUniform>) {
    super();
    const common = {
      uniforms: { ...shared, chosenSlots, hiddenOpacity: this.hiddenOpacity },
      transparent: true,
      depthWrite: false,
    };
    const boxes = new ShaderMaterial({
      ...common,
      vertexShader: BOX_SHADER,
      fragmentShader: BOX_FRAGMENT_SHADER,
    });
    this.add(this.bounds.draw(LineSegments, boxes), this.nodes.draw(LineSegments, boxes));
    const strokes = [
      [this.contacts, CONTACT_SHADER],
      [this.queries, QUERY_SHADER],
      [this.probe, QUERY_SHADER],
    ] as const;
    for (const [instances, vertexShader] of strokes) {
      const seen = { ...common, vertexShader, fragmentShader: STROKE_FRAGMENT_SHADER };
      const hidden = { ...seen, defines: { HIDDEN_PART: true }, depthFunc: GreaterDepth };
      this.add(instances.draw(Mesh, new ShaderMaterial(hidden)));
      this.add(instances.draw(Mesh, new ShaderMaterial(seen)));
    }
    this.renderOrder = 1;
  }

  show(scene: Scene, outcome: Outcome | undefined): void {
    this.bounds.set(new Uint32Array(scene.bounds));
    this.nodes.set(new Uint32Array(scene.nodes));
    this.contacts.set(new Uint32Array(scene.contacts));
    this.queries.set(new Uint32Array(scene.queries));
    this.probe.set(probeStrokes(outcome));
    const isSparse = this.contacts.count <= MOST_SEEN_THROUGH && chosenSlots.value.x < 0;
    this.hiddenOpacity.value = isSparse ? 0.3 : 0;
  }
}
