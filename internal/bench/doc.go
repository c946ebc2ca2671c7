// Package bench measures gpusrv beside plain go-gl programs, and beside itself.
//
// Each benchmark is a whole measurement, so run them with -benchtime 1x. The
// sides of a comparison take turns, and what is reported is a ratio of medians.
// The server is a process of its own, as it is for users.
package bench
