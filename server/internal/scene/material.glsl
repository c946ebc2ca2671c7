// This is glTF's metallic-roughness model: GGX with Schlick's Fresnel. A white surface that faces a light of intensity
// 1 comes out white. The output is premultiplied sRGB.

uniform vec4 lights[16]; // for each: its colour; its vector, and 1 for a point
uniform vec4 setting[2];
uniform vec4 material[14];

#define ambient       setting[0].rgb
#define lightCount    int(setting[0].w)
#define inPerspective (setting[1].x != 0.0)
#define baseFactor    material[0]
#define emissive      material[1].rgb
#define cutBelow      material[1].w
#define metallic      material[2].x
#define roughness     material[2].y
#define normalScale   material[2].z
#define occlusion     material[2].w
#define colored       (material[3].x != 0.0)
#define translucent   (material[3].y != 0.0)
#define thin          (material[3].z != 0.0) // lines or points

uniform sampler2D colorMap, metalMap, normalMap, occlusionMap, emissiveMap;

in vec3 place;
centroid in vec3 facing;
in vec4 uv;
centroid in vec4 tint;
flat in float fade;

out vec4 pixel;

vec2 placeIn(int map) {
	vec4 rest = material[5 + 2 * map];
	return mat2(material[4 + 2 * map]) * (rest.z == 0.0 ? uv.xy : uv.zw) + rest.xy;
}

vec4 dataOf(sampler2D image, int map) {
	vec4 texel = texture(image, placeIn(map));
	bool premultiplied = (int(material[5 + 2 * map].w) & 1) != 0;
	return premultiplied ? vec4(texel.rgb / max(texel.a, 1e-6), texel.a) : texel;
}

// A colour map's sampler returns linear light, in the texture's own primaries.
vec4 colorOf(sampler2D image, int map) {
	const mat3 fromP3 = mat3(1.2249401, -0.2249404, 0.0, -0.0420569, 1.0420571, 0.0, -0.0196376, -0.0786361, 1.0982735);
	vec4 c = dataOf(image, map);
	bool isP3 = (int(material[5 + 2 * map].w) & 2) != 0;
	return isP3 ? vec4(c.rgb * fromP3, c.a) : c;
}

// unit normalises a vector of any length, and returns zero for zero.
vec3 unit(vec3 v) {
	v /= max(max(abs(v.x), abs(v.y)), max(abs(v.z), 1e-37));
	return v * inversesqrt(max(dot(v, v), 1e-6));
}

vec3 surfaceNormal(vec3 toEye) {
	vec3 across = dFdx(place), down = dFdy(place);
	vec3 plane = unit(cross(unit(across), unit(down)));
	float turn = dot(plane, toEye) < 0.0 ? -1.0 : 1.0;
	float side = gl_FrontFacing || thin ? 1.0 : -1.0;
	vec3 n = facing == vec3(0.0) ? plane * turn : unit(facing) * side;
#ifdef HAS_normalMap
	// The tangents are the directions in which the texture coordinates increase. Green points to the picture's top.
	vec2 a = dFdx(placeIn(2)), b = dFdy(placeIn(2));
	float way = a.x * b.y - a.y * b.x < 0.0 ? -1.0 : 1.0;
	vec3 right = (across * b.y - down * a.y) * way, up = (across * b.x - down * a.x) * way;
	vec3 bump = dataOf(normalMap, 2).xyz * 2.0 - 1.0;
	n = unit((unit(right - n * dot(n, right)) * bump.x + unit(up - n * dot(n, up)) * bump.y) * normalScale * side + n * bump.z);
#endif
	return n;
}

vec3 shaded(vec3 base) {
	vec3 toEye = inPerspective ? unit(-place) : vec3(0.0, 0.0, 1.0), n = surfaceNormal(toEye);
	vec2 finish = vec2(metallic, roughness);
#ifdef HAS_metalMap
	finish *= dataOf(metalMap, 1).bg;
#endif
	finish = clamp(finish, vec2(0.0, 0.05), vec2(1.0));
	vec3 diffuse = base * (1.0 - finish.x), mirror = mix(vec3(0.04), base, finish.x);
	float a2 = pow(finish.y, 4.0), nv = max(dot(n, toEye), 1e-4);

	// Ambient light comes from a sky that is brighter above, which gives metal something to show.
	vec3 grazing = mix(mirror, max(vec3(1.0 - finish.y), mirror), pow(1.0 - min(nv, 1.0), 5.0));
	float sky = smoothstep(-0.2 - finish.y, 0.2 + finish.y, reflect(-toEye, n).y);
	vec3 sum = ambient * (diffuse * (1.0 + 0.25 * n.y) + grazing * (0.6 + 1.2 * sky));
#ifdef HAS_occlusionMap
	sum *= mix(1.0, dataOf(occlusionMap, 3).r, occlusion);
#endif
	for (int i = 0; i < lightCount; i++) {
		vec4 at = lights[2 * i + 1];
		vec3 l = at.w == 0.0 ? -at.xyz : at.xyz - place;
		vec3 arriving = lights[2 * i].rgb / (at.w == 0.0 ? 1.0 : max(dot(l, l), 1e-12));
		l = unit(l);
		vec3 h = unit(l + toEye);
		float nl = max(dot(n, l), 0.0), nh = max(dot(n, h), 0.0), spread = nh * nh * (a2 - 1.0) + 1.0;
		float lobe = a2 / (spread * spread) / ((nl + sqrt(a2 + (1.0 - a2) * nl * nl)) * (nv + sqrt(a2 + (1.0 - a2) * nv * nv)));
		vec3 fresnel = mix(mirror, vec3(1.0), pow(1.0 - clamp(dot(h, toEye), 0.0, 1.0), 5.0));
		sum += arriving * nl * mix(diffuse, vec3(lobe), fresnel);
	}
	vec3 glow = emissive;
#ifdef HAS_emissiveMap
	glow *= colorOf(emissiveMap, 4).rgb;
#endif
	return (thin && facing == vec3(0.0) ? base : sum) + glow;
}

void main() {
	vec4 base = baseFactor * (colored ? tint : vec4(1.0));
#ifdef HAS_colorMap
	base *= colorOf(colorMap, 0);
#endif
#ifdef UNLIT
	vec3 c = base.rgb;
#else
	vec3 c = shaded(base.rgb);
#endif
#ifdef MASK
	if (base.a < cutBelow) discard;
#endif
	c = clamp(c, 0.0, 1.0);
	c = mix(c * 12.92, 1.055 * pow(c, vec3(1.0 / 2.4)) - 0.055, greaterThan(c, vec3(0.0031308)));
	pixel = vec4(c, 1.0) * fade * (translucent ? clamp(base.a, 0.0, 1.0) : 1.0);
}
