package wire

// The names of the limits on memory, besides LimitQuota and LimitBudget.
const (
	LimitItems       = "the server's bytes of fonts, paths, lists, pipelines and scenes"
	LimitClientItems = "the client's bytes of fonts, paths, lists, pipelines and scenes"
	LimitAnchored    = "the client's bytes of windows, depth buffers and programs"
)
