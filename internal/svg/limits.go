package svg

import (
	"errors"
	"fmt"
)

const (
	maxBytes    = 4 << 20   // as stored, after gunzip, and after entities are expanded
	maxDepth    = 100       // of elements, references and entities
	maxElements = 50_000    // in the file, and again with every reference followed
	maxMemory   = 128 << 20 // for the elements and their outlines
	maxReach    = 1 << 30   // pixels from the origin to a point of a fill

	// A step is about ten nanoseconds' work: a byte read, an edge tested or a pixel painted.
	maxLayoutSteps = 1 << 26
)

// drawingSteps is the work allowed for a picture of so many pixels.
func drawingSteps(pixels int) int { return min(1<<26+32*pixels, 1<<31) }

// What each thing adds to the memory estimate, with its share of the slices and
// maps that grow to hold it.
const (
	bytesPerByte      = 16
	bytesPerElement   = 768
	bytesPerAttribute = 400
	bytesPerNumber    = 48
	bytesPerPoint     = 200
)

var (
	errCutShort    = errors.New("is cut short")
	errTooLong     = exceeds(maxBytes>>20, "MiB of text")
	errTooDeep     = exceeds(maxDepth, "levels of nesting, or refers to itself")
	errTooMany     = exceeds(maxElements, "elements")
	errTooDetailed = exceeds(maxMemory>>20, "MiB of elements and outlines")
	errTooSlow     = errors.New("takes too much work to draw")
	errTooFar      = errors.New("has coordinates too large to draw")
)

func exceeds(limit int, what string) error {
	return fmt.Errorf("exceeds the limit of %d %s", limit, what)
}

func damaged(why string) error { return errors.New("is damaged: " + why) }

func unsupported(what string) error { return errors.New("uses " + what + ", which is not supported") }

// A meter counts what a file costs and keeps its first error. Once that is set,
// values mean nothing and every loop ends early.
type meter struct {
	memory, steps int
	err           error
}

func (m *meter) fail(err error) {
	if m.err == nil {
		m.err = err
	}
}

// refuse fails over a value that is malformed or belongs to an unsupported part of CSS.
func (m *meter) refuse(name, value string) { m.fail(unsupported(fmt.Sprintf("%s=%.60q", name, value))) }

// hold counts bytes, and reports whether to carry on.
func (m *meter) hold(bytes int) bool {
	if m.memory += bytes; m.memory > maxMemory {
		m.fail(errTooDetailed)
	}
	return m.err == nil
}

// work counts steps, and reports whether to carry on.
func (m *meter) work(steps int) bool {
	if m.steps += steps; m.steps > maxLayoutSteps {
		m.fail(errTooSlow)
	}
	return m.err == nil
}
