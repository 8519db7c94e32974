/** What the solids and the marks share: instance records straight from the bridge, and GLSL. */
import {
  InstancedBufferGeometry,
  InstancedInterleavedBuffer,
  InterleavedBufferAttribute,
  type LineSegments,
  type Mesh,
  type Object3D,
  type ShaderMaterial,
  Vector2,
} from "three";
import { palette } from "../palette";

/** Each attribute's name and words, in the record's order. The shaders see them all as uvecs, and
 * take floats from their bits, since one buffer has one type. */
export type Layout = Record<string, number>;

export class Instances {
  readonly geometry = new InstancedBufferGeometry();
  readonly stride: number;
  private readonly objects: Object3D[] = [];
  private buffer: InstancedInterleavedBuffer | undefined;

  constructor(
    private readonly layout: Layout,
    verticesEach: number,
  ) {
    this.stride = Object.values(layout).reduce((sum, words) => sum + words);
    this.geometry.setDrawRange(0, verticesEach);
    this.geometry.instanceCount = 0;
  }

  get count(): number {
    return this.geometry.instanceCount;
  }

  /** The shaders place the vertices, so three.js cannot cull it. */
  draw(Kind: typeof Mesh | typeof LineSegments, material: ShaderMaterial): Object3D {
    const object = new Kind(this.geometry, material);
    object.frustumCulled = false;
    object.visible = false;
    this.objects.push(object);
    return object;
  }

  set(records: Uint32Array): void {
    this.geometry.instanceCount = records.length / this.stride;
    for (const object of this.objects) {
      object.visible = records.length > 0;
    }
    if (records.length === 0) {
      return;
    }
    if (!this.buffer || this.buffer.array.length < records.length) {
      this.buffer = this.allocate(Math.ceil(1.25 * this.count));
    }
    this.buffer.array.set(records);
    this.buffer.clearUpdateRanges();
    this.buffer.addUpdateRange(0, records.length);
    this.buffer.needsUpdate = true;
  }

  private allocate(capacity: number): InstancedInterleavedBuffer {
    this.geometry.dispose();
    const words = new Uint32Array(capacity * this.stride);
    const buffer = new InstancedInterleavedBuffer(words, this.stride);
    let offset = 0;
    for (const [name, size] of Object.entries(this.layout)) {
      this.geometry.setAttribute(name, new InterleavedBufferAttribute(buffer, size, offset));
      offset += size;
    }
    return buffer;
  }
}

/** The slots of bodies A and B, or -1. */
export const chosenSlots = { value: new Vector2(-1, -1) };

export function glslColour(colour: string): string {
  const channels = [1, 3, 5].map((at) => Number.parseInt(colour.slice(at, at + 2), 16) / 255);
  return `vec3(${channels.map((channel) => channel.toFixed(3)).join(", ")})`;
}

export function glslColours(name: string, colours: string[]): string {
  return `const vec3 ${name}[${colours.length}] = vec3[](${colours.map(glslColour).join(", ")});`;
}

export const COMMON_GLSL = `
  uniform ivec2 chosenSlots;
  ${glslColours("LAYER_COLOURS", palette.layers)}

  vec3 layerColour(uint index) {
    return LAYER_COLOURS[index % ${palette.layers.length}u];
  }

  // The camera is subtracted before anything is added, so that far worlds do not shimmer.
  vec4 project(vec3 anchor, vec3 offset) {
    return projectionMatrix * vec4(mat3(viewMatrix) * (anchor - cameraPosition + offset), 1.0);
  }
`;
