#include <stddef.h>
#include <stdint.h>

// The values of blame.Cause.
struct crash_causes {
	uint32_t signalled, elsewhere, gpu_thread, driver_thread;
};

enum crash_role { CRASH_OTHER_THREAD, CRASH_GPU_THREAD, CRASH_DRIVER_THREAD };

extern __thread enum crash_role crash_role;

// The signals that a fault or an abort raises, and then 0.
extern const int crash_signals[];

// crash_watch has a fatal signal write a record to fd, through a snapshot of the same size.
void crash_watch(int fd, const void *record, void *snapshot, size_t size, struct crash_causes causes);
