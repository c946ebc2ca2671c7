package decode

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/gpusrv/gpusrv/protocol"
)

// A fault is an error text that follows the file's description, as in "is truncated". So
// code shared between formats need not know which one it is reading.
type fault string

func (f fault) Error() string { return string(f) }

const errCutShort fault = "is cut short"

func damaged(why string) error { return fault("is damaged: " + why) }

func unsupported(what string) error { return fault("uses " + what + ", which is not supported") }

func tooLarge(width, height int) error {
	return fault(fmt.Sprintf("is too large to decode (%dx%d)", width, height))
}

// libraryFault rewords an error from a library decoder.
func libraryFault(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errCutShort
	}
	why := err.Error()
	if i := strings.LastIndex(why, ": "); i >= 0 {
		why = why[i+2:]
	}
	return damaged(why)
}

// blame, when deferred, makes a sentence of a fault and an error of a panic.
func blame(format string, err *error) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("the %s could not be decoded: %v", format, r)
	} else if *err != nil && !errors.Is(*err, protocol.CodeLimit) {
		*err = fmt.Errorf("the %s %w", format, *err)
	}
}
