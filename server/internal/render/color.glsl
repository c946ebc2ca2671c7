
#ifdef CONVERT
const int SRGB = 0, LINEAR_SRGB = 1, DISPLAY_P3 = 2;

// The curve is mirrored below zero, so that a float texture can hold any colour.
vec3 toLinear(vec3 c) {
	vec3 v = abs(c);
	return sign(c) * mix(v / 12.92, pow((v + 0.055) / 1.055, vec3(2.4)), greaterThan(v, vec3(0.04045)));
}

vec3 toSRGB(vec3 c) {
	vec3 v = abs(c);
	return sign(c) * mix(v * 12.92, 1.055 * pow(v, vec3(1.0 / 2.4)) - 0.055, greaterThan(v, vec3(0.0031308)));
}

// converted takes a premultiplied colour from a space to the target's.
vec4 converted(vec4 c, int from) {
	if (from == targetSpace || c.a == 0.0) return c;
	vec3 v = c.rgb / c.a;
	if (from != LINEAR_SRGB) v = toLinear(v);
	if (from == DISPLAY_P3) v *= mat3(1.2249401, -0.2249404, 0.0, -0.0420569, 1.0420571, 0.0, -0.0196376, -0.0786361, 1.0982735);
	if (targetSpace == DISPLAY_P3) v *= mat3(0.8224621, 0.1775380, 0.0, 0.0331941, 0.9668058, 0.0, 0.0170827, 0.0723974, 0.9105199);
	if (targetSpace != LINEAR_SRGB) v = toSRGB(v);
	return vec4((targetIsFloat ? v : clamp(v, 0.0, 1.0)) * c.a, c.a);
}
#else
#define converted(c, from) (c)
#endif
