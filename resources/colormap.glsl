// Copies a texture with the sRGB curve into one that a sampler filters in linear light.
// A premultiplied colour is multiplied by its alpha again after it has been decoded.

layout(binding = 0) uniform sampler2D source;
layout(location = 0) uniform vec4 options;
out vec4 color;

#define premultiplied (options.x != 0.0)
#define storesSRGB    (options.y != 0.0) // the sampler decodes the copy

void main() {
	vec4 texel = texelFetch(source, ivec2(gl_FragCoord.xy), 0);
	float weight = premultiplied ? max(texel.a, 1e-6) : 1.0;
	vec3 light = toLinear(texel.rgb / weight) * weight;
	color = vec4(storesSRGB ? toSRGB(light) : light, texel.a);
}
