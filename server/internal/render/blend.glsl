
// The modes are numbered as protocol.Blend is.

#ifdef BLEND_MODE
float luminosity(vec3 c) { return dot(c, vec3(0.3, 0.59, 0.11)); }
float least(vec3 c) { return min(min(c.r, c.g), c.b); }
float greatest(vec3 c) { return max(max(c.r, c.g), c.b); }

// withLuminosity moves c towards grey as far as it takes to stay in gamut.
vec3 withLuminosity(vec3 c, vec3 like) {
	float l = luminosity(like);
	c += l - luminosity(c);
	float low = least(c), high = greatest(c);
	if (low < 0.0) c = l + (c - l) * l / max(l - low, 1e-9);
	if (high > 1.0) c = l + (c - l) * (1.0 - l) / max(high - l, 1e-9);
	return c;
}

vec3 withSaturation(vec3 c, vec3 like) {
	return (c - least(c)) * (greatest(like) - least(like)) / max(greatest(c) - least(c), 1e-9);
}

vec3 hardLight(vec3 under, vec3 over) {
	return mix(2.0 * under * over, 1.0 - 2.0 * (1.0 - under) * (1.0 - over), greaterThan(over, vec3(0.5)));
}

vec3 softLight(vec3 under, vec3 over) {
	vec3 lit = mix(((16.0 * under - 12.0) * under + 4.0) * under, sqrt(under), greaterThan(under, vec3(0.25)));
	return under + (2.0 * over - 1.0) * mix(under * (1.0 - under), lit - under, greaterThan(over, vec3(0.5)));
}

// mixed takes and returns colours that are not premultiplied.
vec3 mixed(vec3 under, vec3 over) {
	switch (blendMode) {
	case 1: return under * over;
	case 2: return under + over - under * over;
	case 3: return hardLight(over, under);
	case 4: return min(under, over);
	case 5: return max(under, over);
	case 6: return min(under / max(1.0 - over, 1e-9), 1.0);
	// A GPU's division can leave a full channel just below 1, and colour burn must still treat it as 1.
	case 7: return 1.0 - min(max(1.0 - 1e-6 - under, 0.0) / max(over, 1e-9), 1.0);
	case 8: return hardLight(under, over);
	case 9: return softLight(under, over);
	case 10: return abs(under - over);
	case 11: return under + over - 2.0 * under * over;
	case 12: return withLuminosity(withSaturation(over, under), under);
	case 13: return withLuminosity(withSaturation(under, over), under);
	case 14: return withLuminosity(over, under);
	}
	return withLuminosity(under, over);
}

vec4 blended(vec4 under, vec4 over) {
	switch (blendMode) {
	case 16: return vec4(under.rgb + over.rgb, min(under.a + over.a, 1.0));
	case 17: return under * (1.0 - over.a);
	case 18: return over * under.a + under * (1.0 - over.a);
	case 19: return under * over.a;
	case 20: return over;
	}
	vec4 both = vec4(mixed(under.rgb / max(under.a, 1e-9), over.rgb / max(over.a, 1e-9)), 1.0);
	return over * (1.0 - under.a) + under * (1.0 - over.a) + both * under.a * over.a;
}
#endif
