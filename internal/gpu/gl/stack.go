package gl

/*
#include <pthread.h>

static size_t defaultStackSize(void) {
	pthread_attr_t attributes;
	size_t size = 0;
	if (pthread_attr_init(&attributes) == 0) {
		pthread_attr_getstacksize(&attributes, &size);
		pthread_attr_destroy(&attributes);
	}
	return size;
}
*/
import "C"

// threadStackBytes is the stack that the C library gives each thread, Go's and llvmpipe's alike. It follows `ulimit -s`, but
// is only 2 MiB if that is unlimited.
func threadStackBytes() int64 { return int64(C.defaultStackSize()) }
