/** The shaders of the solids. bridge/solids.c and bridge/models.c define the bits that they read. */
import { palette } from "../palette";
import { COMMON_GLSL, glslColour, glslColours } from "./instances";

export const TEXTURE_WIDTH = 4096;
/** A floor shares the cost of all that rests on it, so static bodies are pale and set no scale. */
export const STATIC = 2;

const SHARED = `
  const uint SURFACE = 1u << 13, PLANE = 1u << 14, TWO_SIDED = 1u << 15;
  varying vec3 colour, normalOut, fromCamera, corner;
  varying vec4 rim;
  flat varying uvec3 traits; // the look, the active edges, and whether it is mirrored
`;

export const VERTEX_SHADER = `
  ${COMMON_GLSL}
  ${SHARED}
  ${glslColours("MOTION_COLOURS", palette.motions)}
  ${glslColours("COST_COLOURS", palette.costs)}
  uniform highp usampler2D models;
  uniform uint verticesEach;
  uniform int colouring;
  uniform float highestCost;
  attribute uvec4 rowX, rowY, rowZ;
  attribute uvec4 about; // cell, slot, look, cost

  vec3 bodyColour() {
    if (about.y == 0u) {
      return ${glslColour(palette.probe)};
    }
    if (colouring == 2) {
      float heat = min(3.0 * log(1.0 + float(about.w)) / log(1.0 + highestCost), 2.999);
      vec3 ramp = mix(COST_COLOURS[int(heat)], COST_COLOURS[int(heat) + 1], fract(heat));
      return (about.z >> 10 & 3u) == ${STATIC}u ? mix(MOTION_COLOURS[${STATIC}], ramp, 0.25) : ramp;
    }
    // Neighbours of one kind differ a little, so that a heap does not run together.
    float tone = 0.9 + 0.16 * float(about.y * 2654435761u >> 24) / 255.0;
    return tone * (colouring == 0 ? layerColour(about.z & 1023u) : MOTION_COLOURS[about.z >> 10 & 3u]);
  }

  void main() {
    uint index = about.x * verticesEach + uint(gl_VertexID);
    uvec4 vertex = texelFetch(models, ivec2(index % ${TEXTURE_WIDTH}u, index / ${TEXTURE_WIDTH}u), 0);
    vec4 x = uintBitsToFloat(rowX), y = uintBitsToFloat(rowY), z = uintBitsToFloat(rowZ);
    mat3 turn = transpose(mat3(x.xyz, y.xyz, z.xyz));
    vec3 anchor = vec3(x.w, y.w, z.w), offset = turn * uintBitsToFloat(vertex.xyz);
    gl_Position = project(anchor, offset);
  #ifndef SHADOW
    bool isMirrored = determinant(turn) < 0.0;
    vec3 packedNormal = vec3(uvec3(vertex.w, vertex.w >> 9, vertex.w >> 18) & 511u) - 256.0;
    mat3 cofactors = mat3(cross(turn[1], turn[2]), cross(turn[2], turn[0]), cross(turn[0], turn[1]));
    normalOut = normalize(cofactors * packedNormal) * (isMirrored ? -1.0 : 1.0);
    fromCamera = anchor - cameraPosition + offset;
    corner = vec3(equal(ivec3(gl_VertexID % 3), ivec3(2, 0, 1))); // zero along edges 0, 1 and 2
    traits = uvec3(about.z, vertex.w >> 27, isMirrored);
    colour = bodyColour();
    int slot = int(about.y);
    rim = slot == chosenSlots.x ? vec4(${glslColour(palette.a)}, 1.0)
        : slot == chosenSlots.y ? vec4(${glslColour(palette.b)}, 1.0) : vec4(0.0);
  #endif
  }
`;

export const SHADOW_SHADER = "void main() { gl_FragColor = vec4(1.0); }";

export const FRAGMENT_SHADER = `
  ${SHARED}
  uniform vec3 up, sun;
  uniform float viewDistance, pixelRatio;
  uniform bool showsActiveEdges, hasShadows;
  uniform mat4 toShadow; // from the camera's place to the shadow map
  uniform highp sampler2DShadow shadowMap;

  float sunlight(vec3 normal) {
    vec3 at = (toShadow * vec4(fromCamera + normal * viewDistance * 0.003, 1.0)).xyz;
    float inside = 1.0 - smoothstep(0.42, 0.5, max(abs(at.x - 0.5), abs(at.y - 0.5)));
    if (!hasShadows || inside == 0.0 || at.z > 1.0) {
      return 1.0;
    }
    float step = 0.8 / float(textureSize(shadowMap, 0).x), sum = 0.0;
    for (int i = 0; i < 4; i++) {
      sum += textureLod(shadowMap, at + vec3(step * (vec2(i % 2, i / 2) * 2.0 - 1.0), 0.0), 0.0);
    }
    return mix(1.0, sum / 4.0, inside);
  }

  // How much of this pixel a line covers, along any of these edges.
  float onEdges(vec3 pixels, uint edges, float width) {
    vec3 near = mix(vec3(1e6), pixels, notEqual(uvec3(edges) & uvec3(1, 2, 4), uvec3(0)));
    return clamp(width * pixelRatio + 0.5 - min(near.x, min(near.y, near.z)), 0.0, 1.0);
  }

  float onGrid(vec3 place, vec3 change, vec3 normal, float cell) {
    vec3 pixels = abs(fract(place / cell + 0.5) - 0.5) * cell / max(change, 1e-9);
    vec3 line = clamp(1.0 - pixels, 0.0, 1.0) * step(abs(normal), vec3(0.7));
    return max(line.x, max(line.y, line.z)) * (1.0 - smoothstep(0.05, 0.3, length(change) / cell));
  }

  void main() {
    uint look = traits.x;
    vec3 cornerChange = fwidth(corner), placeChange = fwidth(fromCamera);
    vec3 pixels = corner / max(cornerChange, 1e-9);
    // Lines fade out on triangles that are only a few pixels across.
    float room = 1.0 - smoothstep(0.08, 0.3, min(cornerChange.x, min(cornerChange.y, cornerChange.z)));
    bool isFront = gl_FrontFacing == (traits.z == 0u);
    vec3 normal = normalize(normalOut) * (isFront ? 1.0 : -1.0), toEye = normalize(-fromCamera);
    bool isGround = (look & (SURFACE | PLANE)) != 0u;

    vec3 paint = colour * (isGround ? 0.62 : 1.0);
    if (!isFront && isGround && (look & TWO_SIDED) == 0u) {
      paint = mix(paint, vec3(0.5, 0.13, 0.16), 0.7);
    }
    paint = mix(paint, rim.rgb, rim.a * (isGround ? 0.12 : 0.8));
    float light = 0.42 + 0.14 * dot(normal, up) + 0.2 * max(dot(normal, toEye), 0.0);
    paint *= light + 0.42 * max(dot(normal, sun), 0.0) * sunlight(normal);

    float edge = 0.0;
    if ((look & PLANE) != 0u) {
      float cell = pow(10.0, floor(log(viewDistance / 6.0) / log(10.0)));
      vec3 place = fromCamera + cameraPosition;
      paint += 0.04 * (onGrid(place, placeChange, normal, cell) + onGrid(place, placeChange, normal, 10.0 * cell));
    } else if ((look & SURFACE) != 0u) {
      paint += 0.045 * room * onEdges(pixels, 7u, 0.4);
      if (showsActiveEdges) {
        float strength = (0.35 + 0.65 * room) * onEdges(pixels, traits.y, 0.9);
        paint = mix(paint, ${glslColour(palette.activeEdge)}, strength);
      }
    } else {
      edge = room * onEdges(pixels, traits.y, 0.6);
    }

    float grazing = pow(1.0 - abs(dot(normal, toEye)), 3.0);
  #if defined(HIDDEN_PART)
    gl_FragColor = vec4(rim.rgb, isGround ? 0.0 : 0.16 + 0.6 * max(edge, grazing));
  #elif defined(GHOST)
    gl_FragColor = vec4(mix(colour, rim.rgb, rim.a), 0.07 + 0.6 * edge + 0.22 * grazing);
  #else
    float haze = (look & PLANE) != 0u ? smoothstep(1.0, 6.0, length(fromCamera) / viewDistance) : 0.0;
    gl_FragColor = vec4(mix(paint * (1.0 - 0.4 * edge), ${glslColour(palette.background)}, haze), 1.0);
  #endif
  }
`;
