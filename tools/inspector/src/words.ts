/** The library's numbers in words. Each list is in the order of its public enumeration or flags. */
import type { BodyId, Shape } from "./protocol";

export const MOTIONS = ["Dynamic", "Kinematic", "Static"];
export const RESPONSES = ["default", "ignore", "touch", "block"];
export const COMBINES = ["average", "min", "product", "max", "geometric mean"];
export const END_REASONS = ["separated", "filtered out", "removed"];
export const SEVERITIES = ["Note", "Slow", "Missing"];
export const QUERY_MODES = ["default", "closest", "any", "all"];
export const WORD_RULES = ["share a bit", "channels", "custom"];
export const SKIPS = ["dynamic", "kinematic", "static", "sensors"];
/** From bit 8. */
export const QUERY_FLAGS = ["back faces", "skip inside", "sub-shapes", "exits", "inside meshes"];

export const BODY_FLAGS = [
  "sensor",
  "meets kinematic",
  "meets static",
  "query only",
  "disabled",
  "no events",
  "callbacks every step",
  "wants pair hook",
  "wants shape filter",
  "wants listener",
  "seamless",
  "continuous",
  "character",
];

export const QUERY_KINDS = [
  "Ray",
  "Sweep",
  "Point",
  "Overlap",
  "Collide",
  "Bounds ray",
  "Swept box",
  "Bounds point",
  "Bounds box",
  "Bounds sphere",
  "Oriented box",
  "Nearest",
];

const SHAPES = [
  "Sphere",
  "Capsule",
  "Box",
  "Hull",
  "Plane",
  "Mesh",
  "Height field",
  "Compound",
  "Custom",
  "Cylinder",
  "Cone",
  "Tapered cylinder",
  "Tapered capsule",
  "Scaled",
];

export const STAGES = [
  { name: "None", ofPair: "", ofQuery: "" },
  { name: "Body", ofPair: "both take part", ofQuery: "it takes part" },
  { name: "Tree", ofPair: "tree filter", ofQuery: "set of trees" },
  { name: "Layer", ofPair: "layer rules", ofQuery: "layer filter" },
  { name: "Instance", ofPair: "motion, group, exclusion", ofQuery: "skip, ignore, body filter" },
  { name: "Bounds", ofPair: "boxes overlap", ofQuery: "its box is reached" },
  { name: "Hook", ofPair: "pair hook", ofQuery: "words, pre-filter" },
  { name: "Shape", ofPair: "shape filter, child bits", ofQuery: "shape filter" },
  { name: "Geometry", ofPair: "shapes touch", ofQuery: "its shape is met" },
  { name: "Result", ofPair: "listener", ofQuery: "post-filter, nearer block" },
];

export const LACKS = [
  "The game had a pair hook, a shape filter or a listener. None runs here, so pairs that they stopped now touch.",
  "A group table had a callback. Here all its subgroups collide.",
  "The game had custom shapes. Here each is a box around it.",
  "The game had a narrow phase of its own. Here the built-in one runs.",
  "The game shifted its origin. Bodies that only just touched may be rounded apart, or together.",
  "The game had double positions. This page has floats, so what lies far from the origin is rounded.",
];

export function namesOfBits(bits: number, names: string[]): string[] {
  return Array.from({ length: 32 }, (_, bit) => bit)
    .filter((bit) => (bits >>> bit) & 1)
    .map((bit) => names[bit] ?? `bit ${bit}`);
}

export function slotOf(body: BodyId): number {
  return Number(body & 0xffffffn);
}

export function count(value: number): string {
  return value.toLocaleString("en");
}

export function counted(value: number, one: string, many = `${one}s`): string {
  return `${count(value)} ${value === 1 ? one : many}`;
}

/** To a tenth of a millimetre, and smaller values to two digits. */
export function real(value: number): string {
  const rounded = Math.abs(value) < 1e-3 ? value.toPrecision(2) : value.toFixed(4);
  return Number.isFinite(value) ? String(Number(rounded)) : "endless";
}

export function reals(values: number[]): string {
  return values.map((value) => Number(value.toFixed(3))).join(", ");
}

export function milliseconds(value: number): string {
  return `${value.toFixed(value < 1 ? 2 : 1)} ms`;
}

export function hex(value: number | bigint): string {
  return `0x${value.toString(16)}`;
}

/** User data is an index or a pointer. */
export function userData(value: bigint): string {
  return value < 1n << 32n ? value.toString() : hex(value);
}

export function describeShape(shape: Shape | undefined): string {
  if (!shape) {
    return "None: bounds only";
  }
  if (shape.source && shape.scale) {
    return `${describeShape(shape.source)}; scaled by ${reals(shape.scale)}`;
  }
  const measure = (name: string, value?: number) => value !== undefined && `${name} ${real(value)}`;
  const details = [
    measure("radius", shape.radius),
    measure("top radius", shape.topRadius),
    measure("half height", shape.halfHeight),
    shape.halfSize && `half size ${reals(shape.halfSize)}`,
    shape.normal && `normal ${reals(shape.normal)}`,
    measure("offset", shape.offset),
    shape.corners !== undefined && counted(shape.corners, "corner"),
    shape.triangles !== undefined && counted(shape.triangles, "triangle"),
    shape.twoSided !== undefined && (shape.twoSided ? "two-sided" : "one-sided"),
    shape.samples && `${shape.samples.join(" × ")} samples`,
    shape.children !== undefined && counted(shape.children, "child", "children"),
    measure("rounded by", shape.rounding || undefined),
  ];
  return [SHAPES[shape.type], ...details.filter(Boolean)].join(" · ");
}
