/** One sun, whose shadows show what rests on what. They cover the part that is being looked at. */
import {
  DepthTexture,
  LessEqualCompare,
  LinearFilter,
  Matrix4,
  OrthographicCamera,
  type Scene,
  Vector3,
  type WebGLRenderer,
  WebGLRenderTarget,
} from "three";
import type { Orbit } from "./orbit";

export const SHADOW_LAYER = 1;

const MAP_SIZE = 2048;
/** Takes clip space to the unit cube. */
const TO_TEXTURE = new Matrix4().makeScale(0.5, 0.5, 0.5).setPosition(0.5, 0.5, 0.5);

export class Lighting {
  private readonly camera = new OrthographicCamera();
  private readonly map = new DepthTexture(MAP_SIZE, MAP_SIZE);
  private readonly target = new WebGLRenderTarget(MAP_SIZE, MAP_SIZE, { depthTexture: this.map });

  readonly uniforms = {
    up: { value: new Vector3() },
    sun: { value: new Vector3() },
    hasShadows: { value: false },
    toShadow: { value: new Matrix4() },
    shadowMap: { value: this.map },
  };

  constructor(private readonly renderer: WebGLRenderer) {
    this.map.compareFunction = LessEqualCompare;
    this.map.minFilter = this.map.magFilter = LinearFilter;
    this.camera.layers.set(SHADOW_LAYER);
    renderer.initRenderTarget(this.target);
  }

  update(scene: Scene, orbit: Orbit, hasShadows: boolean): void {
    const { up, sun, toShadow } = this.uniforms;
    up.value.copy(orbit.camera.up);
    sun.value.copy(orbit.upright(-0.35, 0.8, 0.48)).normalize();
    this.uniforms.hasShadows.value = hasShadows;
    if (!hasShadows) {
      return;
    }
    const reach = orbit.distance;
    const { camera } = this;
    camera.left = camera.bottom = -reach;
    camera.right = camera.top = reach;
    camera.near = 0;
    camera.far = 4 * reach;
    camera.position.copy(orbit.target).addScaledVector(sun.value, 2 * reach);
    camera.lookAt(orbit.target);
    camera.updateProjectionMatrix();
    this.renderer.setRenderTarget(this.target);
    this.renderer.render(scene, camera);
    this.renderer.setRenderTarget(null);
    toShadow.value
      .makeTranslation(orbit.camera.position)
      .premultiply(camera.matrixWorldInverse)
      .premultiply(camera.projectionMatrix)
      .premultiply(TO_TEXTURE);
  }
}
