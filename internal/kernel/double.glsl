
// GLSL has no transcendental functions in double precision. These are series, after
// reducing the range.

#define INFINITY packDouble2x32(uvec2(0u, 0x7ff00000u))
#define NOT_A_NUMBER packDouble2x32(uvec2(0u, 0x7ff80000u))
const double LN2_HIGH = 6.93147180369123816490e-01lf, LN2_LOW = 1.90821492927058770002e-10lf;

dvec2 fractions_double(uvec4 r) { return (dvec2(r.xz >> 11) * 4294967296.0lf + dvec2(r.yw)) * (1.0lf / 9007199254740992.0lf); }

double powerOfTwo(int n) { return packDouble2x32(uvec2(0u, uint(n + 1023) << 20)); }

double exp_(double x) {
	if (isnan(x)) return x;
	x = clamp(x, -750.0lf, 750.0lf);
	double n = floor(x * 1.4426950408889634lf + 0.5lf), sum = 1.0lf;
	precise double r = (x - n * LN2_HIGH) - n * LN2_LOW;
	for (int i = 13; i > 0; i--) sum = 1.0lf + sum * r * (1.0lf / double(i));
	precise double scaled = sum * powerOfTwo(int(n) / 2) * powerOfTwo(int(n) - int(n) / 2);
	return scaled;
}

double log_(double x) {
	if (isnan(x) || x < 0.0lf) return NOT_A_NUMBER;
	if (x == 0.0lf) return -INFINITY;
	if (isinf(x)) return x;
	int n = x < 1e-300lf ? -64 : 0;
	uvec2 bits = unpackDouble2x32(x * powerOfTwo(-n));
	int exponent = (int(bits.y) - 0x3fe6a09e) >> 20; // leaves the rest within √2 of 1
	double rest = packDouble2x32(uvec2(bits.x, bits.y - uint(exponent << 20)));
	double s = (rest - 1.0lf) / (rest + 1.0lf), sum = 0.0lf;
	for (int i = 23; i > 0; i -= 2) sum = sum * s * s + 1.0lf / double(i);
	precise double result = double(n + exponent) * LN2_HIGH + (2.0lf * s * sum + double(n + exponent) * LN2_LOW);
	return result;
}

dvec2 circle(double x) {
	double quarters = floor(x * 0.6366197723675814lf + 0.5lf);
	precise double r = ((x - quarters * 1.57079632673412561417lf) - quarters * 6.07710050630396597660e-11lf) - quarters * 2.02226624879595063154e-21lf;
	dvec2 v = dvec2(1.0lf);
	for (int i = 18; i > 0; i -= 2) v = 1.0lf - v * (r * r) * (1.0lf / dvec2(i * (i - 1), i * (i + 1)));
	v.y *= r;
	int quadrant = int(quarters - 4.0lf * floor(quarters * 0.25lf));
	if ((quadrant & 1) != 0) v = dvec2(-v.y, v.x);
	return quadrant >= 2 ? -v : v;
}

// atan_ corrects single precision's angle by the small one that is left.
double atan_(double y, double x) {
	double size = max(abs(x), abs(y));
	if (size == 0.0lf) return 0.0lf;
	double guess = double(atan(float(y / size), float(x / size)));
	dvec2 c = circle(guess);
	double t = (y * c.x - x * c.y) / (x * c.x + y * c.y);
	return guess + t - t * t * t / 3.0lf;
}
