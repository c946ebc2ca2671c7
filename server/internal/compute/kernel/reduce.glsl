
// This kernel reduces an expression's elements to one accumulator for each work group. Each invocation takes QUADS runs
// of four elements, which quad evaluates.

#define count u[0].z

const uint LANES = gl_WorkGroupSize.x;
shared A partial[LANES];

// firstOf combines the first n elements of a quad, or all four.
A firstOf(Inputs inputs, uint n) {
	T v[4];
	quad(inputs, v);
	return combine(combine(lift(v[0]), n > 1u ? lift(v[1]) : NEUTRAL), combine(n > 2u ? lift(v[2]) : NEUTRAL, n > 3u ? lift(v[3]) : NEUTRAL));
}

void main() {
	uint local = gl_LocalInvocationID.x, q = gl_WorkGroupID.x * QUADS * LANES + local, end = (gl_WorkGroupID.x + 1u) * QUADS * LANES;
	A value = NEUTRAL;
#if UNROLLED > 1
	for (; q + 3u * LANES < min(end, count / 4u); q += 4u * LANES) {
		Inputs in0 = load(q), in1 = load(q + LANES), in2 = load(q + 2u * LANES), in3 = load(q + 3u * LANES);
		value = combine(value, combine(combine(firstOf(in0, 4u), firstOf(in1, 4u)), combine(firstOf(in2, 4u), firstOf(in3, 4u))));
	}
#endif
	for (; q < min(end, (count + 3u) / 4u); q += LANES) value = combine(value, firstOf(load(q), count - 4u * q));
	partial[local] = value;
	for (uint stride = LANES / 2u; stride > 0u; stride >>= 1) {
		barrier();
		if (local < stride) partial[local] = combine(partial[local], partial[local + stride]);
	}
	if (local == 0u) result[gl_WorkGroupID.x] = partial[0];
}
