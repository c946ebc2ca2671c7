
// Reduces an expression's elements to one accumulator for each work group. Each invocation takes
// QUADS runs of four elements, which quad evaluates.

#define count u[0].z

const uint LANES = gl_WorkGroupSize.x;
shared A partial[LANES];

// firstOf combines the first n elements of a quad, or all four.
A firstOf(uint q, uint n) {
	T v[4];
	quad(q, v);
	return combine(combine(lift(v[0]), n > 1u ? lift(v[1]) : NEUTRAL), combine(n > 2u ? lift(v[2]) : NEUTRAL, n > 3u ? lift(v[3]) : NEUTRAL));
}

void main() {
	uint me = gl_LocalInvocationID.x, q = gl_WorkGroupID.x * QUADS * LANES + me, end = (gl_WorkGroupID.x + 1u) * QUADS * LANES;
	A value = NEUTRAL;
#if UNROLLED > 1
	for (; q + 3u * LANES < min(end, count / 4u); q += 4u * LANES) {
		value = combine(value, combine(combine(firstOf(q, 4u), firstOf(q + LANES, 4u)), combine(firstOf(q + 2u * LANES, 4u), firstOf(q + 3u * LANES, 4u))));
	}
#endif
	for (; q < min(end, (count + 3u) / 4u); q += LANES) value = combine(value, firstOf(q, count - 4u * q));
	partial[me] = value;
	for (uint apart = LANES / 2u; apart > 0u; apart >>= 1) {
		barrier();
		if (me < apart) partial[me] = combine(partial[me], partial[me + apart]);
	}
	if (me == 0u) result[gl_WorkGroupID.x] = partial[0];
}
