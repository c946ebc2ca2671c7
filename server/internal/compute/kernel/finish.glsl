
// This kernel turns accumulators into elements, and sets a flag if any value does not fit in an element.

layout(local_size_x = 256) in;
uniform uvec4 u[1];

#define count u[0].x

layout(std430) readonly buffer b0 { A from[]; };
layout(std430) buffer b2 { uint overflowed; };

void main() {
	uint i = gl_GlobalInvocationID.x;
	if (i >= count) return;
#if EXTREME
	to_set(i, from[i]);
#else
	dvec2 exact = total(from[i]);
	T element = ELEMENT(exact);
	to_set(i, element);
	dvec2 kept = WIDE(element);
	if (INTEGER != 0 ? kept.x != exact.x : isinf(kept) != isinf(exact)) overflowed = 1u;
#endif
}
