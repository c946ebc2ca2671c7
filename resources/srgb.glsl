// The sRGB transfer function, which Display P3 has too. It is mirrored below zero.

vec3 toLinear(vec3 c) {
	vec3 v = abs(c);
	return sign(c) * mix(v / 12.92, pow((v + 0.055) / 1.055, vec3(2.4)), greaterThan(v, vec3(0.04045)));
}

vec3 toSRGB(vec3 c) {
	vec3 v = abs(c);
	return sign(c) * mix(v * 12.92, 1.055 * pow(v, vec3(1.0 / 2.4)) - 0.055, greaterThan(v, vec3(0.0031308)));
}
