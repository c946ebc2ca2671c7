package protocol

import "errors"

// Code is the stable name of a kind of failure. It is an error itself, so that
// errors.Is(err, CodeLimit) works.
type Code string

// The error codes.
const (
	CodeMalformed   Code = "malformed"   // the message stream cannot be parsed; the connection ends
	CodeUnsupported Code = "unsupported" // a version or request that this server does not know
	CodeDenied      Code = "denied"      // the peer is another user, or may not reach other applications
	CodeHandle      Code = "handle"      // a stale, foreign, occupied or mistyped handle
	CodeInvalid     Code = "invalid"     // an argument is out of range
	CodeLimit       Code = "limit"       // see Error.Limit
	CodeImage       Code = "image"       // a file cannot be read as an image
	CodeFont        Code = "font"        // a file cannot be read as a font
	CodeShader      Code = "shader"      // a program cannot be compiled or used
	CodeGuilty      Code = "guilty"      // a program has hung or crashed the server in this application; it matches CodeShader and ErrGuilty
	CodeFile        Code = "file"        // an array's file cannot be read or written
	CodeOverflow    Code = "overflow"    // a sum or a product of an array's elements does not fit in its type
	CodeDisplay     Code = "display"     // a window cannot appear, or the desktop does not answer
	CodeLost        Code = "lost"        // the content was lost with the server, or with its GL context
	CodeDevice      Code = "device"      // the driver failed, or is out of memory
)

// Error returns the code's name.
func (c Code) Error() string { return string(c) }

// ErrGuilty is what package client documents under the same name.
var ErrGuilty = errors.New("this application's work hung the GPU or crashed the server")

// Is makes CodeUnsupported match [errors.ErrUnsupported], and CodeGuilty match CodeShader and ErrGuilty.
func (c Code) Is(target error) bool {
	return c == CodeUnsupported && target == errors.ErrUnsupported || c == CodeGuilty && (target == CodeShader || target == ErrGuilty)
}

// Error is a failure with its code. The text of its message may change between releases.
type Error struct {
	_ struct{}

	Code    Code   `msgpack:"code"`
	Object  string `msgpack:"object,omitempty"` // the resource concerned, if any, such as "texture 3.1"
	Message string `msgpack:"message"`

	// With CodeLimit: the limit's name, the amount asked and the amount allowed.
	Limit   string `msgpack:"limit,omitempty"`
	Asked   int64  `msgpack:"asked,omitempty"`
	Allowed int64  `msgpack:"allowed,omitempty"`
}

// Error returns the message, after the object if there is one.
func (e *Error) Error() string {
	if e.Object != "" {
		return e.Object + ": " + e.Message
	}
	return e.Message
}

// Unwrap returns the code.
func (e *Error) Unwrap() error { return e.Code }
