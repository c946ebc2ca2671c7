// llvmpipe counts the iterations of all loops in one number. Once that is spent, every loop
// ends after one iteration, so this one falls short. It counts to four rather than two, since
// the compiler may move an increment out of the loop, or ahead of its test.

uniform int gpusrv_loops_zero; // never set; it hides the bound from the compiler
layout(binding = 0, offset = 0) uniform atomic_uint gpusrv_loops_flag;

bool gpusrv_check_loops() {
	int count = 0;
	while (count < gpusrv_loops_zero + 4) count++;
	if (count < 4) atomicCounterIncrement(gpusrv_loops_flag);
	return true;
}

#ifdef FRAGMENT
bool gpusrv_is_active() { return !gl_HelperInvocation; }
#else
// The counter is 1, and an atomic function returns 0 in a lane that is only padding.
layout(binding = 0, offset = 4) uniform atomic_uint gpusrv_loops_one;
bool gpusrv_is_active() { return atomicCounterOrARB(gpusrv_loops_one, 0u) != 0u; }
#endif
