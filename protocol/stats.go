package protocol

// Stats is the server's account of its memory. docs/glossary.md defines the
// terms.
type Stats struct {
	_ struct{}

	Totals   Totals               `json:"totals" msgpack:"totals"`
	Kinds    map[string]KindStats `json:"kinds" msgpack:"kinds"` // "texture", "geometry", "target", "window", "font", "glyph", "text", "path", "list", "program", "scene", "array"
	Clients  []ClientStats        `json:"clients" msgpack:"clients"`
	Places   []KindPlaces         `json:"places" msgpack:"places"` // always the same rows, in the same order
	Driver   *DriverStats         `json:"driver" msgpack:"driver"` // nil if there is no such figure
	Limits   MemoryLimits         `json:"limits" msgpack:"limits"`
	Counters Counters             `json:"counters" msgpack:"counters"`
	Process  ProcessStats         `json:"process" msgpack:"process"`
	Workers  []WorkerStats        `json:"workers" msgpack:"workers"` // none while the server is idle
}

// WorkerStats describes one of the server's child processes. Its memory is in none of the Totals.
type WorkerStats struct {
	_ struct{}

	Kind        string `json:"kind" msgpack:"kind"` // "shader"
	PID         int    `json:"pid" msgpack:"pid"`
	Busy        bool   `json:"busy" msgpack:"busy"`
	MemoryBytes int64  `json:"memory_bytes" msgpack:"memory_bytes"` // its proportional set size
}

// Totals sums over the whole server.
type Totals struct {
	_ struct{}

	Clients       int   `json:"clients" msgpack:"clients"`
	Handles       int   `json:"handles" msgpack:"handles"`
	Resources     int   `json:"resources" msgpack:"resources"`           // distinct contents that clients hold
	LogicalBytes  int64 `json:"logical_bytes" msgpack:"logical_bytes"`   // what the handles would take with no sharing
	PhysicalBytes int64 `json:"physical_bytes" msgpack:"physical_bytes"` // allocated for content, slack and cache included
	CachedBytes   int64 `json:"cached_bytes" msgpack:"cached_bytes"`     // the part of PhysicalBytes that no client holds
	IndexBytes    int64 `json:"index_bytes" msgpack:"index_bytes"`       // host memory spent on finding duplicates
	BudgetBytes   int64 `json:"budget_bytes" msgpack:"budget_bytes"`     // the limit on DeviceBytes
	DeviceBytes   int64 `json:"device_bytes" msgpack:"device_bytes"`     // the part of PhysicalBytes that is on the device
	HostBytes     int64 `json:"host_bytes" msgpack:"host_bytes"`         // the rest
	SpilledBytes  int64 `json:"spilled_bytes" msgpack:"spilled_bytes"`   // the part of HostBytes that has been moved off the device
	FileBytes     int64 `json:"file_bytes" msgpack:"file_bytes"`         // of arrays in files, which are neither logical nor physical bytes
	// SavedBytes is LogicalBytes, less IndexBytes and the PhysicalBytes that are not cached. It may be negative.
	SavedBytes int64 `json:"saved_bytes" msgpack:"saved_bytes"`
}

// KindPlaces says where the memory of one kind of content is. The sums over all kinds are the Totals of the same names.
type KindPlaces struct {
	_ struct{}

	// Kind is "texture", "glyph", "vertex", "index", "buffer", "program", "array", "target", "window",
	// "font", "text", "path", "list", "scene", "pool" or "cache".
	Kind        string `json:"kind" msgpack:"kind"`
	DeviceBytes int64  `json:"device_bytes" msgpack:"device_bytes"`
	HostBytes   int64  `json:"host_bytes" msgpack:"host_bytes"`
	FileBytes   int64  `json:"file_bytes" msgpack:"file_bytes"`
}

// DriverStats is the driver's or the kernel's figure for the server's memory, beside the server's own.
type DriverStats struct {
	_ struct{}

	// Source is "drm-fdinfo" for the kernel's count of the server's GPU memory; "gl-memory-info" for the
	// driver's count of the whole GPU's, other programs' included; or, on a software device,
	// "process" for the server's resident memory.
	Source           string `json:"source" msgpack:"source"`
	Bytes            int64  `json:"bytes" msgpack:"bytes"`
	AccountedBytes   int64  `json:"accounted_bytes" msgpack:"accounted_bytes"`     // Totals.DeviceBytes, or PhysicalBytes for "process"
	UnaccountedBytes int64  `json:"unaccounted_bytes" msgpack:"unaccounted_bytes"` // Bytes less AccountedBytes; it may be negative
}

// MemoryLimits are the server's settings, besides Totals.BudgetBytes.
type MemoryLimits struct {
	_ struct{}

	QuotaBytes int64 `json:"quota_bytes" msgpack:"quota_bytes"` // the limit on each client's LogicalBytes
	SpillBytes int64 `json:"spill_bytes" msgpack:"spill_bytes"` // the limit on SpilledBytes
	ItemBytes  int64 `json:"item_bytes" msgpack:"item_bytes"`   // the limit on fonts, paths, display lists, pipelines and scenes
}

// KindStats sums over one kind of resource.
type KindStats struct {
	_ struct{}

	Resources     int   `json:"resources" msgpack:"resources"`
	LogicalBytes  int64 `json:"logical_bytes" msgpack:"logical_bytes"`
	PhysicalBytes int64 `json:"physical_bytes" msgpack:"physical_bytes"`
	DeviceBytes   int64 `json:"device_bytes" msgpack:"device_bytes"`
	HostBytes     int64 `json:"host_bytes" msgpack:"host_bytes"`
}

// ClientStats sums over one connection. Name is the client's own text: quote it
// before showing it.
type ClientStats struct {
	_ struct{}

	ID             uint64 `json:"id" msgpack:"id"` // never 0, and never another connection's
	PID            int    `json:"pid" msgpack:"pid"`
	Name           string `json:"name" msgpack:"name"`
	Handles        int    `json:"handles" msgpack:"handles"`
	LogicalBytes   int64  `json:"logical_bytes" msgpack:"logical_bytes"`
	ExclusiveBytes int64  `json:"exclusive_bytes" msgpack:"exclusive_bytes"` // held by no other client
	ShareBytes     int64  `json:"share_bytes" msgpack:"share_bytes"`         // each content divided among its holders
	DeviceBytes    int64  `json:"device_bytes" msgpack:"device_bytes"`       // the part of ShareBytes that is on the device
	HostBytes      int64  `json:"host_bytes" msgpack:"host_bytes"`           // the rest
	Private        bool   `json:"private" msgpack:"private"`                 // all of the connection's content is private
	Sandboxed      bool   `json:"sandboxed" msgpack:"sandboxed"`             // the client is in another PID namespace, so it is private and sees only itself
	OpenGL         bool   `json:"opengl" msgpack:"opengl"`                   // the client draws through the OpenGL library, so it cannot recover from a restart by itself
	// Frames and GPUNanos count from when the client connected. Frames are those shown in its windows or, while it has
	// no window, the times that it has drawn into targets and then waited.
	Frames   int64 `json:"frames" msgpack:"frames"`
	GPUNanos int64 `json:"gpu_ns" msgpack:"gpu_ns"` // time on the GPU's thread, and time spent waiting for the GPU
}

// Counters count work since the server started. Work on text and shapes is counted for the
// connection that asks, and for no other.
type Counters struct {
	_ struct{}

	Hits            int64 `json:"hits" msgpack:"hits"`     // creations answered with stored content
	Misses          int64 `json:"misses" msgpack:"misses"` // creations looked up and not found
	Decodes         int64 `json:"decodes" msgpack:"decodes"`
	HashedBytes     int64 `json:"hashed_bytes" msgpack:"hashed_bytes"`
	HashNanos       int64 `json:"hash_ns" msgpack:"hash_ns"`
	UploadedBytes   int64 `json:"uploaded_bytes" msgpack:"uploaded_bytes"`
	DownloadedBytes int64 `json:"downloaded_bytes" msgpack:"downloaded_bytes"` // of arrays
	Dispatches      int64 `json:"dispatches" msgpack:"dispatches"`             // of kernels, built in or not
	Copies          int64 `json:"copies" msgpack:"copies"`                     // writes that had to copy shared content first
	CopiedBytes     int64 `json:"copied_bytes" msgpack:"copied_bytes"`
	Flattenings     int64 `json:"flattenings" msgpack:"flattenings"` // patched textures made flat again
	Merges          int64 `json:"merges" msgpack:"merges"`           // changed contents found equal to stored ones
	NearHits        int64 `json:"near_hits" msgpack:"near_hits"`     // misses stored as patches on similar content
	Spills          int64 `json:"spills" msgpack:"spills"`           // contents moved to host memory
	SpilledBytes    int64 `json:"spilled_bytes" msgpack:"spilled_bytes"`
	Restores        int64 `json:"restores" msgpack:"restores"` // contents moved back to the device
	RestoredBytes   int64 `json:"restored_bytes" msgpack:"restored_bytes"`
	Shapings        int64 `json:"shapings" msgpack:"shapings"`           // paragraphs that were shaped, not found in a cache
	Tessellations   int64 `json:"tessellations" msgpack:"tessellations"` // shapes that were tessellated, not found in a cache
	Compilations    int64 `json:"compilations" msgpack:"compilations"`   // of clients' programs
	WorkerStarts    int64 `json:"worker_starts" msgpack:"worker_starts"`
	Frames          int64 `json:"frames" msgpack:"frames"` // shown in windows
	DrawCalls       int64 `json:"draw_calls" msgpack:"draw_calls"`
}

// ProcessStats describes the process that the server runs in.
type ProcessStats struct {
	_ struct{}

	PID         int   `json:"pid" msgpack:"pid"`
	Goroutines  int   `json:"goroutines" msgpack:"goroutines"`
	Descriptors int   `json:"descriptors" msgpack:"descriptors"`
	HeapBytes   int64 `json:"heap_bytes" msgpack:"heap_bytes"` // Go objects, dead ones not yet collected included
	// ClockNanos is the time of the sample on the system's monotonic clock. Use it to turn counters into rates.
	ClockNanos int64 `json:"clock_ns" msgpack:"clock_ns"`
}

// ResourceList is a page of one connection's resources. It is empty if the connection has gone.
type ResourceList struct {
	_ struct{}

	Total     int            `json:"total" msgpack:"total"` // on all pages
	Resources []ResourceInfo `json:"resources" msgpack:"resources"`
}

// ResourceInfo describes what one handle holds. For a private resource it gives only the sizes. Label is the client's
// own text: quote it before showing it.
type ResourceInfo struct {
	_ struct{}

	Kind        string `json:"kind" msgpack:"kind"` // such as "texture", "target" or "display list"; or "private"
	Private     bool   `json:"private" msgpack:"private"`
	Bytes       int64  `json:"bytes" msgpack:"bytes"` // the size with nothing shared, which is the sum of the next three fields
	DeviceBytes int64  `json:"device_bytes" msgpack:"device_bytes"`
	HostBytes   int64  `json:"host_bytes" msgpack:"host_bytes"`
	FileBytes   int64  `json:"file_bytes" msgpack:"file_bytes"`
	Label       string `json:"label,omitempty" msgpack:"label,omitempty"`
	Shape       []int  `json:"shape,omitempty" msgpack:"shape,omitempty"` // a picture's width and height, or an array's length
	// SharedWith is the number of other connections that hold some of the same memory. Sharers
	// has the IDs of the first few.
	SharedWith int      `json:"shared_with,omitempty" msgpack:"shared_with,omitempty"`
	Sharers    []uint64 `json:"sharers,omitempty" msgpack:"sharers,omitempty"`
}
