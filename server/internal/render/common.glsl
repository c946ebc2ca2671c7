// The canvas's shader. Its variants are chosen by:
//
//   MESH        the input is a mesh, drawn once for each quad
//   BLITS       the input is blits rather than quads
//   SHIFT       the blits are moved by blitShift
//   PIECES      one quad, drawn in rectangular pieces of the target
//   FILTER      without it, texels fall exactly on pixels
//   SOFT_EDGES  without it, quads are upright and their edges lie between pixels
//   TINT        without it, every quad is white, or has the ONE_TINT
//   SOLIDS      solid quads are among the textured ones
//   CLIPS       there are tilted clips
//   TEXTURE     without it, every quad is solid
//   NEAREST     take the nearest texel
//   MIPMAPS     blend the two nearest levels
//   MASK        the one channel is coverage
//   STRAIGHT    texels need multiplying by alpha, before they are filtered
//   PRECISION   texels have more than 8 bits, which fixed-function filters lose
//   TABLE       look each tile up; it may lie on the SHEET, or in a TILED_BODY
//   GRADIENT    quads are pieces of a shape, in a linear or RADIAL gradient
//   PATTERN     quads are pieces of a shape, filled with the repeated texture
//   CLIP_MASK   the clip has shapes in it
//   BLEND_MODE  the quad is a layer, and the result replaces the target
//   CONVERT     without it, the texture and the target are sRGB
//   SOFTWARE    the device is llvmpipe

layout(location = 0) uniform vec4 u[45];
layout(binding = 31) uniform usamplerBuffer stream;

#define toClipSpace  u[0].xy // 2 over the surface's size
#define surfaceShift u[0].zw // from the target's pixels to the surface's
#define scissor      u[1]    // in the target's pixels
#define firstQuad    int(u[2].x)
#define lastLevel    u[2].y
#define clipCount    int(u[2].z)
#define firstStop    int(u[2].w)
#define pictureSize  u[3].xy
#define bodyScale    u[3].zw // 1 over the size of the body's level 0
#define oneTint      u[4]
#define clipAxis(i)  u[5 + (i)] // two for each clip: a unit normal, and the distances of two edges along it
#define firstTile(l) int(u[21 + (l)].x)

#define toPaint       mat2(u[40]) // from pixels counted from paintOrigin
#define paintOrigin   u[41].xy
#define focus         u[41].zw
#define patternCorner u[41].zw    // in the body
#define extension     int(u[42].x)
#define stopCount     int(u[42].y)
#define blitShift     u[42].zw
#define maskCorner    u[43].xy
#define sourceSpace   int(u[44].x)
#define targetSpace   int(u[44].y)
#define targetIsFloat (u[44].z != 0.0)
#define blendMode     int(u[44].w)

// NUDGE is a quarter of a filter's smallest step, so that a filter that truncates agrees with one that rounds.
const float NUDGE = 1.0 / 1024.0;

// Upright quads with hard edges, of a flat texture, are the usual scaled image. For those the
// vertex shader leaves frame and source in 256ths of a texel and in the surface's pixels, which
// halves the arithmetic for each pixel. Powers of two change no bit of the result.
#if defined(FILTER) && defined(TEXTURE) && !(defined(MESH) || defined(SOFT_EDGES) || defined(SOLIDS) || defined(PATTERN))
#if !(defined(TABLE) || defined(MIPMAPS) || defined(NEAREST) || defined(STRAIGHT) || defined(PRECISION) || defined(MASK))
#define PRESCALED
#endif
#endif

// Blits use normalised texture coordinates and a nearest sampler, which on llvmpipe is quicker than texelFetch.
#if defined(BLITS) && defined(TEXTURE) && !defined(PATTERN)
#define TEXTURED_BLITS
#endif

// Each varying costs time, so a variant declares only those that it uses. On a GPU a uniform is cheapest. Mesa 22's
// llvmpipe reloads a uniform for each pixel, so there the common variants read none.
#if defined(SOFTWARE) && defined(ONE_TINT)
#define TINT
#endif

#if defined(SOFTWARE) && defined(PRESCALED)
flat VARYING vec2 toBody;
#else
#define toBody (bodyScale / 256.0)
#endif

#if defined(MESH)
VARYING vec4 tint;
VARYING vec2 position; // in texels from the source's corner
#elif defined(TINT)
flat VARYING vec4 tint;
#endif

#if defined(FILTER) && !defined(MESH)
flat VARYING vec4 frame; // the source's corner on the target, and texels for each pixel along x and y
#elif !defined(MESH)
noperspective VARYING vec2 texel; // in the body; x < 0 if the quad is solid
#endif

#ifdef SOFT_EDGES
flat VARYING vec4 slant; // texels of x for each pixel of y, and the reverse; pixels across a texel, or 0 for hard edges
#endif

#ifdef FILTER
flat VARYING vec4 source; // its corner in the body, with x < 0 if the quad is solid; its size
#endif

