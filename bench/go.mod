module github.com/gpusrv/gpusrv/bench

go 1.26.0

require (
	github.com/gpusrv/gpusrv v0.0.0
	github.com/prometheus/procfs v0.23.0
	golang.org/x/sys v0.50.0
)

require (
	github.com/vmihailenco/msgpack/v5 v5.4.1 // indirect
	github.com/vmihailenco/tagparser/v2 v2.0.0 // indirect
)

replace github.com/gpusrv/gpusrv => ..
