// Package targets has the benchmarks of single features, beside plain go-gl programs and beside gpusrv itself.
//
// Each benchmark is a whole measurement, so run them with -benchtime 1x. The
// sides of a comparison take turns, and what is reported is a ratio of medians.
// The server is a process of its own, as it is for users.
package targets
