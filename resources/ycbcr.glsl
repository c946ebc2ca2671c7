// Converts 4:2:0 YCbCr to RGB.

layout(binding = 0) uniform sampler2D luma;
layout(binding = 1) uniform sampler2D chroma; // one channel reads as grey, so Cr is always green
layout(location = 0) uniform vec4 u[4];
out vec4 color;

#define surfaceShift u[0].xy
#define chromaSize   u[1].xy
#define crRow        u[1].z
#define siting       u[1].w
#define black        u[2].x
#define lumaScale    u[2].y
#define chromaScale  u[2].z
#define share        u[3]

void main() {
	vec2 pixel = gl_FragCoord.xy - surfaceShift, scale = 1.0 / vec2(textureSize(chroma, 0));
	vec2 at = clamp(pixel / 2.0 + vec2(siting, 0.0), vec2(0.5), chromaSize - 0.5);
	float y = (texelFetch(luma, ivec2(pixel), 0).r - black) * lumaScale;
	vec2 c = vec2(textureLod(chroma, at * scale, 0.0).r, textureLod(chroma, (at + vec2(0.0, crRow)) * scale, 0.0).g);
	c = (c - 128.0 / 255.0) * chromaScale;
	float r = y + 2.0 * (1.0 - share.r) * c.y, b = y + 2.0 * (1.0 - share.b) * c.x;
	color = vec4(r, (y - share.r * r - share.b * b) / share.g, b, 1.0);
}
