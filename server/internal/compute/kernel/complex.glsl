
// Complex arithmetic in double precision, which complex64 is widened to, as in Go. Infinities and
// NaN give what package math/cmplx gives.

dvec2 product(dvec2 a, dvec2 b) {
	precise dvec2 result = dvec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
	return result;
}

bool isInfinite(dvec2 z) { return isinf(z.x) || isinf(z.y); }
bool isFinite(dvec2 z) { return isFinite(z.x) && isFinite(z.y); }
dvec2 scaled(dvec2 z, int n) { return dvec2(scaled(z.x, n), scaled(z.y, n)); }

// exponentOf returns the exponent of the larger part.
int exponentOf(dvec2 z) {
	int exponent;
	significand(max(abs(z.x), abs(z.y)), exponent);
	return exponent;
}

// direction has 1 or -1 for each infinite part, and 0 for the others.
dvec2 direction(dvec2 z) { return dvec2(copySign(double(isinf(z.x)), z.x), copySign(double(isinf(z.y)), z.y)); }

// quotient is Smith's method. Where that gives two NaNs, an infinity or a zero may still be right.
dvec2 quotient(dvec2 a, dvec2 b) {
	// Near the ends of the range, the sums below would overflow or lose bits.
	int aShift = exponentOf(a) / 900 * 200, bShift = exponentOf(b) / 900 * 200;
	dvec2 n = scaled(a, -aShift), d = scaled(b, -bShift);
	if (abs(d.x) < abs(d.y)) {
		n = dvec2(n.y, -n.x);
		d = dvec2(d.y, -d.x);
	}
	precise double ratio = quotient(d.y, d.x), divisor = d.x + ratio * d.y;
	precise dvec2 q = dvec2(quotient(n.x + n.y * ratio, divisor), quotient(n.y - n.x * ratio, divisor));
	if (!isnan(q.x) || !isnan(q.y)) return scaled(q, aShift - bShift);
	if (b == dvec2(0)) return copySign(INFINITY, b.x) * a;
	if (isInfinite(a) && isFinite(b)) return INFINITY * product(direction(a), dvec2(b.x, -b.y));
	return isFinite(a) && isInfinite(b) ? dvec2(0) : q;
}

// scaledModulus returns |z| / 2^exponent, which neither overflows nor loses bits.
double scaledModulus(dvec2 z, out int exponent) {
	exponent = exponentOf(z);
	dvec2 v = scaled(z, -exponent);
	return isInfinite(z) ? INFINITY : sqrt_(v.x * v.x + v.y * v.y);
}

double modulus(dvec2 z) {
	int exponent;
	double m = scaledModulus(z, exponent);
	return scaled(m, exponent);
}

dvec2 sqrt_(dvec2 z) {
	int exponent;
	double sum = scaledModulus(z, exponent);
	sum += scaled(abs(z.x), -exponent);
	double larger = scaled(sqrt_(sum * ((exponent & 1) != 0 ? 1.0lf : 0.5lf)), exponent >> 1);
	double smaller = z.y == 0.0lf ? 0.0lf : quotient(abs(z.y), 2.0lf * larger);
	if (isinf(z.y)) return dvec2(INFINITY, z.y);
	return z.x < 0.0lf ? dvec2(smaller, copySign(larger, z.y)) : dvec2(larger, copySign(smaller, z.y));
}

#if FUNCTIONS

// phase computes the angle in single precision, and then corrects it by the small remainder.
double phase(dvec2 z) {
	dvec2 v = abs(isInfinite(z) ? direction(z) : z);
	double t = v == dvec2(0) ? 0.0lf : quotient(min(v.x, v.y), max(v.x, v.y));
	double guess = t < 1e-3lf ? t : double(atan(float(t)));
	dvec2 c = cosSin(guess, 0u);
	double left = (t * c.x - c.y) / (c.x + t * c.y), angle = guess + (left - left * left * left * (1.0lf / 3.0lf));
	angle = v.y > v.x ? HALF_PI - angle : angle;
	return isnan(z.x) || isnan(z.y) ? NOT_A_NUMBER : copySign(signBit(z.x) ? 2.0lf * HALF_PI - angle : angle, z.y);
}

// zeroTimes is a product that is 0 if either factor is, even when the other has overflowed.
double zeroTimes(double a, double b) { return a == 0.0lf || b == 0.0lf ? 0.0lf : a * b; }

dvec2 exp_(dvec2 z) {
	if (isinf(z.x) && !isFinite(z.y)) return z.x < 0.0lf ? dvec2(0) : dvec2(z.x, NOT_A_NUMBER);
	dvec2 v = exp_(z.x) * cosSin(z.y);
	return dvec2(v.x, z.y == 0.0lf ? z.y : v.y);
}

dvec2 log_(dvec2 z) {
	int exponent;
	double m = scaledModulus(z, exponent);
	int kept = clamp(exponent, -1000, 1000);
	return dvec2(log_(scaled(m, kept)) + double(exponent - kept) * (LN2_HIGH + LN2_LOW), phase(z));
}

dvec2 pow_(dvec2 z, dvec2 w) {
	if (z == dvec2(0)) {
		if (!isInfinite(w) && !isFinite(w) || isnan(w.x)) return dvec2(NOT_A_NUMBER);
		return w.x < 0.0lf ? dvec2(INFINITY, w.y == 0.0lf ? 0.0lf : INFINITY) : dvec2(w.x == 0.0lf, 0);
	}
	dvec2 logarithm = log_(z);
	double size = exp_(w.x * logarithm.x - w.y * logarithm.y), turn = w.x * logarithm.y;
	if (w.y != 0.0lf) {
		turn += w.y * logarithm.x;
	} else if (abs(logarithm.x) < 700.0lf || !isFinite(z)) { // this is exact for whole powers of a real number
		size = pow_(modulus(z), w.x);
	}
	return turn == 0.0lf && isFinite(z) ? dvec2(size, 0) : size * cosSin(turn);
}

dvec2 coshSinh(double x) {
	double t = expMinusOne(abs(x)), inverse = isinf(t) ? 0.0lf : quotient(1.0lf, t + 1.0lf);
	double sine = 0.5lf * (t + (t < 1.0lf ? t * inverse : 1.0lf - inverse));
	return dvec2(sine + inverse, abs(x) < 1e-9lf ? x : copySign(sine, x));
}

dvec2 sin_(dvec2 z) {
	dvec2 c = cosSin(z.x), h = coshSinh(z.y);
	return dvec2(zeroTimes(c.y, h.x), isinf(z.y) && !isFinite(z.x) ? z.y : zeroTimes(c.x, h.y));
}

dvec2 cos_(dvec2 z) {
	dvec2 c = cosSin(z.x), h = coshSinh(z.y);
	return dvec2(isinf(z.y) && !isFinite(z.x) ? INFINITY : zeroTimes(c.x, h.x), -zeroTimes(c.y, h.y));
}

// tanh_ uses a denominator that is a sum of squares, and so has no cancellation near the poles.
dvec2 tanh_(dvec2 z) {
	if (isinf(z.x)) return dvec2(copySign(1.0lf, z.x), 0);
	dvec2 c = cosSin(z.y), h = coshSinh(abs(z.x) > 350.0lf ? copySign(350.0lf, z.x) : z.x);
	double divisor = h.y * h.y + c.x * c.x;
	return dvec2(quotient(h.x * h.y, divisor), z.y == 0.0lf ? z.y : quotient(c.x * c.y, divisor));
}

#endif
