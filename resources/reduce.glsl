// Makes a part of one mip level from the level above: each texel is the mean of
// the area that it covers. Along a side of odd length that area spans three
// texels, the outer two in part. With SRGB, the mean is that of linear light.

layout(binding = 0) uniform sampler2D above; // from twice the part's corner
layout(location = 0) uniform vec4 part;      // the part's corner, and the size of the level above
out vec4 color;

vec3 weights(float x, float size) {
	float below = floor(size / 2.0);
	if (size == 1.0) return vec3(1.0, 0.0, 0.0);
	if (size == 2.0 * below) return vec3(0.5, 0.5, 0.0);
	return vec3(below - x, below, x + 1.0) / size;
}

void main() {
	ivec2 here = ivec2(gl_FragCoord.xy), size = ivec2(part.zw);
	vec3 across = weights(part.x + here.x, part.z), down = weights(part.y + here.y, part.w);
	ivec2 taps = min(2 + (size & 1), size);
	color = vec4(0.0);
	for (int y = 0; y < taps.y; y++) {
		for (int x = 0; x < taps.x; x++) {
			vec4 texel = texelFetch(above, 2 * here + ivec2(x, y), 0);
#ifdef SRGB
			texel.rgb = toLinear(texel.rgb);
#endif
			color += texel * (across[x] * down[y]);
		}
	}
#ifdef SRGB
	color.rgb = toSRGB(color.rgb);
#endif
}
