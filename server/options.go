package server

import (
	"log/slog"
	"time"

	"github.com/gpusrv/gpusrv/internal/daemon/blame"
	"github.com/gpusrv/gpusrv/internal/desktop"
	"github.com/gpusrv/gpusrv/internal/gpu"
)

// Options configure a server. The zero value of each is its default.
type Options struct {
	_ struct{}

	// Device is "software", a device's number or a part of its name. The default
	// is the first real GPU that works, else the software renderer.
	Device string
	// NoDedup shares nothing between handles that were created separately, and
	// hashes nothing.
	NoDedup bool
	// AllowInject lets a client inject events into other clients' windows, as a test that drives
	// another process needs. By default it reaches only its own.
	AllowInject bool
	// TrustSandboxes treats clients in other PID namespaces like any other. By default they
	// share nothing, and see only themselves.
	TrustSandboxes bool
	// Budget limits the bytes of content on the device. The default is three quarters
	// of the GPU's memory or, where that is the system's, half of it. The system's memory
	// is the limit of the process's control group, if that is less.
	Budget int64
	// Spill limits the bytes of cold content that are moved to host memory when the device
	// is full. The default is a quarter of the system's memory or less. Under a Budget that is
	// given it is at most four times that, and at most 64 MiB or, on a discrete GPU,
	// the Budget if that is more. A negative value moves none.
	Spill int64
	// Quota limits each client's logical bytes. The default is half of Budget and Spill
	// together, but more of a small Budget: see docs/memory.md.
	Quota int64
	// Items limits the bytes of host memory for fonts, paths, display lists, pipelines and scenes.
	// One client may have half. The default is a quarter of the system's memory, and at most half
	// of a Budget that is given or 64 MiB, whichever is more.
	Items int64
	// Cache limits the bytes kept of content that nobody holds. The default is
	// 256 MiB; a negative value keeps none.
	Cache int64
	// Watchdog is how long the driver may take over one call, or the GPU over one, before
	// it counts as hung. The server then goes on with a new context, and the hung thread keeps the
	// old one's memory. The default is 10 s, or a minute in software; a negative value waits for ever.
	Watchdog time.Duration
	// Logger receives the server's log. The default is slog.Default().
	Logger *slog.Logger
	// Idle has Serve return once there has been no connection for this long. The default is never.
	Idle time.Duration

	// The remaining fields are for the gpusrv command and its tests, and may change.

	// WholeCopies copies all of a shared texture when it is written, rather than
	// the tiles touched. It is there to be measured against.
	WholeCopies bool
	// Restarter replaces the process after a hang, once clients have been told. If it is nil or
	// fails, the server goes on with a new context.
	Restarter interface{ Restart() error }
	// Ledger keeps what is known of crashes and hangs. The default keeps it in memory.
	Ledger *blame.Ledger
	// CrashHandler is called on each new GPU thread, and returns the record that a crash saves.
	CrashHandler interface{ WatchThread() *blame.Record }
	// OnDemand tells clients that nothing supervises the server, so they need not leave time
	// for a person or systemd to start the next.
	OnDemand bool
	// LimitHeap lets the server set the garbage collector's memory limit for the whole process.
	LimitHeap bool
	// Wrap injects faults.
	Wrap gpu.Wrapper
	// Desktop shows the windows. Without one, they are off screen.
	Desktop desktop.Desktop
}
