/** The colours that the scene and its legends share. */

const LAYERS = [
  "#7c8da6",
  "#e9a552",
  "#5aa9e6",
  "#6cc490",
  "#c48be0",
  "#ea7f7b",
  "#55c2c0",
  "#d4c95e",
  "#e48fbc",
  "#9193ee",
  "#a9c26b",
  "#bd9878",
];

export const palette = {
  layers: LAYERS,
  motions: ["#e9a552", "#5aa9e6", "#7c8da6"],
  costs: ["#4b5d7e", "#4aa3a8", "#e5c454", "#f0564a"],
  /** Blocks, touches, and not yet touching. */
  contacts: ["#ff4d5e", "#d98cff", "#eef3ff"],
  /** Hit and missed. */
  queries: ["#5ee6a8", "#ff8a5c"],
  a: "#ffe14d",
  b: "#4de3ff",
  probe: "#ffffff",
  activeEdge: "#ff5fd2",
  background: "#111925",
};

export function layerColour(index: number): string {
  return LAYERS[index % LAYERS.length] ?? palette.probe;
}
