package worker

// Cause is why a worker did not finish a job.
type Cause uint8

// The causes. Crashed and OutOfMemory are faults of the job, and would happen again. The rest depend on the moment.
const (
	Crashed     Cause = iota // in each of two workers
	OutOfMemory              // the worker passed Options.Memory
	OutOfTime                // the job passed its limit on processor time
	Crowded                  // the workers together passed Options.TotalMemory, and this one was the largest
	Stalled                  // the worker stopped running
	Killed                   // by a user or the kernel
	NotStarted
)

// Error says why a worker did not finish a job. Detail has no control characters from the worker.
type Error struct {
	Cause  Cause
	Detail string
}

func (e *Error) Error() string {
	return [...]string{
		Crashed: "the worker crashed", OutOfMemory: "the worker took too much memory", OutOfTime: "the worker took too long",
		Crowded: "the workers together took too much memory", Stalled: "the worker stalled", Killed: "the worker was killed",
		NotStarted: "no worker can be started",
	}[e.Cause] + ": " + e.Detail
}
