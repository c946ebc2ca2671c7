// The canvas's shader. Its variants are chosen by:
//
//   MESH        the input is a mesh, drawn once for each quad
//   PIECES      one quad, drawn in rectangular pieces of the target
//   FILTER      without it, texels and edges fall exactly on pixels
//   CLIPS       there are tilted clips
//   TEXTURE     without it, every quad is solid
//   NEAREST     take the nearest texel
//   MIPMAPS     blend the two nearest levels
//   STRAIGHT    texels need multiplying by alpha, before they are filtered
//   PRECISION   texels have more than 8 bits, which fixed-function filters lose
//   TABLE       look each tile up; it may lie on the SHEET, or in a TILED_BODY

layout(location = 0) uniform vec4 u[40];

#define toClipSpace  u[0].xy // 2 over the surface's size
#define surfaceShift u[0].zw // from the target's pixels to the surface's
#define scissor      u[1]    // in the target's pixels
#define firstQuad    int(u[2].x)
#define firstNote    int(u[2].y)
#define lastLevel    u[2].z
#define clipCount    int(u[2].w)
#define pictureSize  u[3].xy
#define bodyScale    u[3].zw // 1 over the size of the body's level 0
#define clipAxis(i)  u[4 + (i)] // two for each clip: a unit normal, and the distances of two edges along it
#define firstTile(l) int(u[20 + (l)].x)

