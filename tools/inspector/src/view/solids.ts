/** Draws the shapes. bridge/models.h explains the shelves. */
import {
  DataTexture,
  DoubleSide,
  GreaterDepth,
  Group,
  type IUniform,
  Mesh,
  type Object3D,
  RGBAIntegerFormat,
  ShaderMaterial,
  type ShaderMaterialParameters,
  UnsignedIntType,
} from "three";
import type { Scene } from "../protocol";
import { chosenSlots, Instances } from "./instances";
import { SHADOW_LAYER } from "./lighting";
import {
  FRAGMENT_SHADER,
  SHADOW_SHADER,
  STATIC,
  TEXTURE_WIDTH,
  VERTEX_SHADER,
} from "./solid-shaders";

const LAYOUT = { rowX: 4, rowY: 4, rowZ: 4, about: 4 };
const STRIDE = 16;
const SLOT = 13;
const LOOK = 14;
const COST = 15;
const VERTEX_WORDS = 4;
const NOTHING = new Uint32Array();

type Uniforms = Record<string, IUniform>;

const SEE_THROUGH = { transparent: true, depthWrite: false };

class Shelf extends Group {
  readonly solid: Instances;
  readonly ghosts: Instances;
  /** The chosen bodies again, to show where others hide them. */
  readonly chosen: Instances;
  private readonly models: IUniform<DataTexture | null> = { value: null };
  private readonly materials: ShaderMaterial[] = [];
  private words = NOTHING;

  constructor(
    readonly triangles: number,
    private readonly shared: Uniforms,
  ) {
    super();
    this.solid = new Instances(LAYOUT, 3 * triangles);
    this.ghosts = new Instances(LAYOUT, 3 * triangles);
    this.chosen = new Instances(LAYOUT, 3 * triangles);
    this.addPass(this.solid, {});
    this.addPass(this.ghosts, { ...SEE_THROUGH, defines: { GHOST: true } });
    this.addPass(this.chosen, {
      ...SEE_THROUGH,
      defines: { HIDDEN_PART: true },
      depthFunc: GreaterDepth,
    });
    this.addPass(this.solid, {
      defines: { SHADOW: true },
      fragmentShader: SHADOW_SHADER,
      polygonOffset: true,
      polygonOffsetFactor: 2,
    }).layers.set(SHADOW_LAYER);
  }

  private addPass(instances: Instances, parameters: ShaderMaterialParameters): Object3D {
    const material = new ShaderMaterial({
      uniforms: {
        ...this.shared,
        chosenSlots,
        models: this.models,
        verticesEach: { value: 3 * this.triangles },
      },
      vertexShader: VERTEX_SHADER,
      fragmentShader: FRAGMENT_SHADER,
      side: DoubleSide,
      forceSinglePass: true,
      ...parameters,
    });
    const mesh = instances.draw(Mesh, material);
    this.materials.push(material);
    this.add(mesh);
    return mesh;
  }

  putModel(cell: number, vertices: Uint32Array): void {
    const cellWords = 3 * this.triangles * VERTEX_WORDS;
    const end = (cell + 1) * cellWords;
    if (end > this.words.length) {
      const rowWords = TEXTURE_WIDTH * VERTEX_WORDS;
      const rows = Math.ceil(Math.max(end, 1.5 * this.words.length) / rowWords);
      const grown = new Uint32Array(rows * rowWords);
      grown.set(this.words);
      this.words = grown;
      this.models.value?.dispose();
      this.models.value = new DataTexture(
        grown,
        TEXTURE_WIDTH,
        rows,
        RGBAIntegerFormat,
        UnsignedIntType,
      );
    }
    // The rest of the cell is triangles of no size.
    this.words.fill(0, end - cellWords, end).set(vertices, end - cellWords);
    if (this.models.value) {
      this.models.value.needsUpdate = true;
    }
  }

  release(): void {
    this.models.value?.dispose();
    for (const each of [this.solid.geometry, this.ghosts.geometry, this.chosen.geometry]) {
      each.dispose();
    }
    for (const material of this.materials) {
      material.dispose();
    }
    this.removeFromParent();
  }
}

export class Solids extends Group {
  triangles = 0;
  highestCost = 1;
  private readonly shelves = new Map<number, Shelf>();

  constructor(private readonly uniforms: Uniforms) {
    super();
  }

  forgetModels(): void {
    for (const shelf of this.shelves.values()) {
      shelf.release();
    }
    this.shelves.clear();
  }

  show(scene: Scene): void {
    for (const { shelf, cell, vertices } of scene.models) {
      this.shelf(shelf).putModel(cell, new Uint32Array(vertices));
    }
    for (const shelf of this.shelves.values()) {
      shelf.solid.set(NOTHING);
      shelf.ghosts.set(NOTHING);
      shelf.chosen.set(NOTHING);
    }
    this.triangles = 0;
    this.highestCost = 1;
    for (const batch of scene.batches) {
      const shelf = this.shelf(batch.shelf);
      const records = new Uint32Array(batch.instances);
      (batch.isGhost ? shelf.ghosts : shelf.solid).set(records);
      this.triangles += (records.length / STRIDE) * shelf.triangles;
      const chosen = this.survey(records);
      if (!batch.isGhost) {
        shelf.chosen.set(chosen);
      }
    }
  }

  /** Notes the highest cost, and gives the records of the chosen bodies. */
  private survey(records: Uint32Array): Uint32Array {
    const chosen: number[] = [];
    for (let at = 0; at < records.length; at += STRIDE) {
      const slot = records[at + SLOT];
      if (slot === chosenSlots.value.x || slot === chosenSlots.value.y) {
        chosen.push(...records.subarray(at, at + STRIDE));
      }
      if ((((records[at + LOOK] ?? 0) >> 10) & 3) !== STATIC) {
        this.highestCost = Math.max(this.highestCost, records[at + COST] ?? 0);
      }
    }
    return Uint32Array.from(chosen);
  }

  private shelf(triangles: number): Shelf {
    let shelf = this.shelves.get(triangles);
    if (!shelf) {
      shelf = new Shelf(triangles, this.uniforms);
      this.shelves.set(triangles, shelf);
      this.add(shelf);
    }
    return shelf;
  }
}
