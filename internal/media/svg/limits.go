package svg

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// drawingSteps is the work allowed for a picture of so many pixels.
func drawingSteps(pixels int) int { return min(1<<26+32*pixels, wire.MaxSVGDrawSteps) }

// What each thing adds to the memory estimate, with its share of the slices and
// maps that grow to hold it.
const (
	bytesPerByte      = 16
	bytesPerElement   = 768
	bytesPerAttribute = 400
	bytesPerNumber    = 48
	bytesPerPoint     = 200
)

var errCutShort = errors.New("is cut short")

// LimitMemory names the limit that OpenWithin sets.
const LimitMemory = "bytes of an SVG's elements and outlines"

const (
	limitBytes     = "bytes of an SVG's text"
	limitDepth     = "nesting or references in an SVG"
	limitElements  = "elements in an SVG"
	limitDrawSteps = "steps to draw an SVG"
)

func damaged(why string) error { return errors.New("is damaged: " + why) }

func unsupported(what string) error { return errors.New("uses " + what + ", which is not supported") }

// A meter counts what a file costs and keeps its first error. Once that is set,
// values mean nothing and every loop ends early.
type meter struct {
	memory, steps int
	memoryLimit   int // 0 for wire.MaxSVGMemory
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
	m.memory += bytes
	return m.within(LimitMemory, m.memory, cmp.Or(m.memoryLimit, wire.MaxSVGMemory))
}

// work counts steps, and reports whether to carry on.
func (m *meter) work(steps int) bool {
	m.steps += steps
	return m.within("steps to lay out an SVG", m.steps, wire.MaxSVGLayoutSteps)
}

// within fails past a limit, and reports whether to carry on.
func (m *meter) within(name string, asked, allowed int) bool {
	if asked > allowed && m.err == nil {
		m.err = wire.CheckLimit(name, int64(asked), int64(allowed))
	}
	return m.err == nil
}

// reaches is within for a length in pixels. One that is not a number is endless.
func (m *meter) reaches(name string, length float64, allowed int) {
	const endless = 1 << 62
	if !(length < endless) {
		length = endless
	}
	m.within(name, int(math.Ceil(length)), allowed)
}
