/** The camera, moved by pointer or by key. */
import { type Box3, MathUtils, PerspectiveCamera, Sphere, Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";

export class Orbit {
  readonly camera = new PerspectiveCamera(40);
  private controls: OrbitControls;

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly onChange: () => void,
  ) {
    this.camera.position.set(0, 0, 10);
    this.controls = this.createControls();
  }

  private createControls(): OrbitControls {
    const controls = new OrbitControls(this.camera, this.canvas);
    controls.zoomToCursor = true;
    controls.minDistance = 1e-3;
    controls.addEventListener("change", this.onChange);
    return controls;
  }

  get target(): Vector3 {
    return this.controls.target;
  }

  get distance(): number {
    return this.camera.position.distanceTo(this.target);
  }

  /** A direction that is given with y up, in the world. */
  upright(x: number, y: number, z: number): Vector3 {
    return this.camera.up.y ? new Vector3(x, y, z) : new Vector3(x, -z, y);
  }

  /** The controls read the up axis only when they are made. */
  setUp(axis: "Y" | "Z"): void {
    const { target } = this;
    this.camera.up.set(0, Number(axis === "Y"), Number(axis === "Z"));
    const position = this.camera.position.clone();
    this.controls.dispose();
    this.controls = this.createControls();
    this.target.copy(target);
    this.camera.position.copy(position);
    this.turnHome();
  }

  turnHome(): void {
    this.place(this.upright(0.45, 0.5, 0.85).setLength(this.distance));
  }

  /** `room` is how many times the box's size the picture spans. */
  frame(box: Box3, room: number): void {
    if (box.isEmpty()) {
      return;
    }
    const { center, radius } = box.getBoundingSphere(new Sphere());
    const halfAngle = MathUtils.degToRad(this.camera.fov / 2) * Math.min(this.camera.aspect, 1);
    const distance = (room * Math.max(radius, 0.01)) / Math.sin(halfAngle);
    const offset = this.camera.position.clone().sub(this.target).setLength(distance);
    this.target.copy(center);
    this.place(offset);
  }

  turn(left: number, up: number): void {
    this.controls.rotateLeft(left);
    this.controls.rotateUp(up);
  }

  /** In pixels. */
  pan(right: number, down: number): void {
    this.controls.pan(right, down);
  }

  zoom(factor: number): void {
    this.place(this.camera.position.clone().sub(this.target).divideScalar(factor));
  }

  shift(offset: Vector3): void {
    this.camera.position.add(offset);
    this.target.add(offset);
  }

  /** Depth is spent near the target, but never cuts off a part of `world`. */
  fitDepth(world: Box3): void {
    const { center, radius } = world.getBoundingSphere(new Sphere());
    this.camera.near = this.distance / 100;
    this.camera.far = Math.max(
      20 * this.distance,
      this.camera.position.distanceTo(center) + radius,
    );
    this.camera.updateProjectionMatrix();
  }

  private place(offset: Vector3): void {
    this.camera.position.copy(this.target).add(offset);
    this.controls.update();
    this.onChange();
  }
}
