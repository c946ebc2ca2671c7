
// Division whose edge cases GLSL leaves undefined.

int quotient(int a, int b) { return b == 0 ? 0 : sign(a) * sign(b) * int(uint(abs(a)) / uint(abs(b))); }
uint quotient(uint a, uint b) { return b == 0u ? 0u : a / b; }

void philoxRound(inout uvec4 c, inout uvec2 key) {
	uvec2 high, low;
	umulExtended(uvec2(0xd2511f53u, 0xcd9e8d57u), c.xz, high, low);
	c = uvec4(high.y ^ c.y ^ key.x, low.y, high.x ^ c.w ^ key.y, low.x);
	key += uvec2(0x9e3779b9u, 0xbb67ae85u);
}

// philox returns four random words, by ten rounds of Philox. Each distribution has its own stream,
// so that two of them are independent even with one seed.
uvec4 philox(uvec2 key, uvec2 index, uint stream) {
	uvec4 c = uvec4(index, stream, 0u);
	philoxRound(c, key); philoxRound(c, key); philoxRound(c, key); philoxRound(c, key); philoxRound(c, key);
	philoxRound(c, key); philoxRound(c, key); philoxRound(c, key); philoxRound(c, key); philoxRound(c, key);
	return c;
}

// wordAt returns the 32 bits that start some bits into two words, the more significant first.
uint wordAt(uint high, uint low, uint shift) { return high << shift | low >> 1 >> (31u - shift); }

// multiplyAdd returns the low word of a * b + c + carry, and leaves the high word in carry.
uint multiplyAdd(uint a, uint b, uint c, inout uint carry) {
	uint high, low, first, second;
	umulExtended(a, b, high, low);
	low = uaddCarry(uaddCarry(low, c, first), carry, second);
	carry = high + first + second;
	return low;
}
