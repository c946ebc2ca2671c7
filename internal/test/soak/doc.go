// Package soak tests the real server with many application processes, which check all
// that they get while they, and the server, are stopped and killed at random. `make soak` runs
// it at length.
package soak
