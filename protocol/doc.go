// Package protocol has the values that applications and the server both name: formats, modes,
// pipeline state, statistics and errors. Package client has most of them under the same names,
// so import this one only for a part of one, such as a [ClientStats].
//
// The messages that carry them are described in docs/protocol.md, and are not Go API.
package protocol
