/** The 3D picture. It is drawn again only when something in it has changed. */
import { effect, signal, untracked } from "@preact/signals";
import { Box3, Raycaster, Scene, Vector2, Vector3, WebGLRenderer } from "three";
import { palette } from "../palette";
import type { Body, Bounds, Vector } from "../protocol";
import * as state from "../state";
import { slotOf } from "../words";
import { chosenSlots } from "./instances";
import { Lighting } from "./lighting";
import { Marks } from "./marks";
import { Orbit } from "./orbit";
import { Solids } from "./solids";

/** Shadows draw everything a second time. */
const MOST_SHADOWED_TRIANGLES = 500_000;
/** No body but a plane is this large. */
const ENDLESS = 1e11;

export function boxOf({ min, max }: Bounds): Box3 {
  return new Box3(new Vector3(...min), new Vector3(...max));
}

function boxOfBody(body: Body | null | undefined): Box3 {
  const box = body?.present ? boxOf(body.present.bounds) : new Box3();
  return box.getSize(new Vector3()).length() < ENDLESS ? box : new Box3();
}

export interface Tag {
  name: string;
  left: number;
  top: number;
}

export class Viewport {
  readonly orbit: Orbit;
  /** Where bodies A and B are in the picture, in percent. */
  readonly tags = signal<Tag[]>([]);

  private readonly renderer: WebGLRenderer;
  private readonly scene = new Scene();
  private readonly lighting: Lighting;
  private readonly solids: Solids;
  private readonly marks: Marks;
  private readonly uniforms = {
    colouring: { value: 0 },
    highestCost: { value: 1 },
    showsActiveEdges: { value: false },
    viewDistance: { value: 1 },
    pixelRatio: { value: 1 },
    halfScreen: { value: new Vector2() },
  };
  private readonly world = new Box3();
  private shown: typeof state.view.value = null;
  private isDue = false;

  /** Throws if the browser has no WebGL 2. */
  constructor(private readonly canvas: HTMLCanvasElement) {
    this.renderer = new WebGLRenderer({ canvas, antialias: true });
    this.renderer.setClearColor(palette.background);
    this.orbit = new Orbit(canvas, () => this.invalidate());
    this.lighting = new Lighting(this.renderer);
    this.solids = new Solids({ ...this.uniforms, ...this.lighting.uniforms });
    this.marks = new Marks(this.uniforms);
    this.scene.add(this.solids, this.marks);

    this.resize();
    new ResizeObserver(() => this.resize()).observe(canvas);
    canvas.addEventListener("webglcontextrestored", () => this.invalidate());
    effect(() => this.orbit.setUp(state.upAxis.value));
    effect(() => {
      const view = state.view.value;
      untracked(() => this.show(view));
    });
    effect(() => {
      this.uniforms.colouring.value = state.COLOURINGS.indexOf(state.colouring.value);
      this.uniforms.showsActiveEdges.value = state.shown.activeEdges.value;
      this.invalidate();
    });
  }

  /** The ray through a point of the window, or through the middle of the picture. */
  rayAt(point?: { clientX: number; clientY: number }): { from: Vector; direction: Vector } {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    const at = point
      ? new Vector2(
          (2 * (point.clientX - left)) / width - 1,
          1 - (2 * (point.clientY - top)) / height,
        )
      : new Vector2();
    const caster = new Raycaster();
    this.orbit.camera.updateMatrixWorld();
    caster.setFromCamera(at, this.orbit.camera);
    return { from: caster.ray.origin.toArray(), direction: caster.ray.direction.toArray() };
  }

  frameAll(): void {
    this.orbit.frame(this.world, 0.85);
  }

  /** The query that is being looked at, or else the chosen bodies, or else everything. */
  frameChoice(view = this.shown): void {
    const outcome = view?.probe.outcome;
    const box = boxOfBody(view?.a).union(boxOfBody(view?.b));
    if (outcome?.isCast) {
      box.expandByPoint(new Vector3(...outcome.start)).expandByPoint(new Vector3(...outcome.stop));
    } else if (outcome) {
      box.union(
        new Box3().setFromCenterAndSize(new Vector3(...outcome.start), new Vector3(2, 2, 2)),
      );
    }
    if (box.isEmpty()) {
      this.frameAll();
    } else {
      this.orbit.frame(box, outcome ? 1 : 2.8);
    }
  }

  private show(view: typeof state.view.value): void {
    const before = this.shown;
    this.shown = view;
    if (view?.source !== before?.source) {
      this.solids.forgetModels();
    }
    this.marks.visible = view !== null;
    this.invalidate();
    if (!view) {
      return;
    }
    const { scene, a, b } = view;
    const slot = (body: Body | null) => (body?.present ? slotOf(body.label.id) : -1);
    chosenSlots.value.set(slot(a), slot(b));
    this.solids.show(scene);
    this.marks.show(scene, view.probe.outcome);
    state.highestCost.value = this.uniforms.highestCost.value = this.solids.highestCost;
    this.world.copy(boxOf(scene.staticBounds)).union(boxOf(scene.movingBounds));
    if (before) {
      this.orbit.shift(new Vector3(...before.scene.origin).sub(new Vector3(...scene.origin)));
    } else {
      this.frameFirst(boxOf(scene.movingBounds));
    }
  }

  /** What moves is usually a small part of a level, and the part that matters. */
  private frameFirst(moving: Box3): void {
    const size = (box: Box3) => box.getSize(new Vector3()).length();
    this.orbit.turnHome();
    if (!moving.isEmpty() && size(moving) < size(this.world) / 1.5) {
      this.orbit.frame(moving, 1);
    } else {
      this.frameAll();
    }
  }

  private resize(): void {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    this.uniforms.pixelRatio.value = Math.min(window.devicePixelRatio, 2);
    this.uniforms.halfScreen.value.set(width / 2, height / 2);
    this.renderer.setDrawingBufferSize(width, height, this.uniforms.pixelRatio.value);
    this.orbit.camera.aspect = width / Math.max(height, 1);
    this.invalidate();
  }

  private invalidate(): void {
    if (!this.isDue) {
      this.isDue = true;
      requestAnimationFrame(() => this.render());
    }
  }

  private render(): void {
    this.isDue = false;
    this.uniforms.viewDistance.value = this.orbit.distance;
    this.orbit.fitDepth(this.world);
    this.lighting.update(this.scene, this.orbit, this.solids.triangles <= MOST_SHADOWED_TRIANGLES);
    this.renderer.render(this.scene, this.orbit.camera);
    this.tags.value = [this.tagOf("A", this.shown?.a), this.tagOf("B", this.shown?.b)].flat();
  }

  private tagOf(name: string, body: Body | null | undefined): Tag[] {
    const box = boxOfBody(body);
    const { camera } = this.orbit;
    const halfHeight = box.getSize(new Vector3()).dot(camera.up) / 2;
    const at = box.getCenter(new Vector3()).addScaledVector(camera.up, halfHeight).project(camera);
    const isInside = Math.max(Math.abs(at.x), Math.abs(at.y), Math.abs(at.z)) < 1;
    return isInside && !box.isEmpty() ? [{ name, left: 50 + 50 * at.x, top: 50 - 50 * at.y }] : [];
  }
}
