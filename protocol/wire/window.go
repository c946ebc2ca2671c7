package wire

import (
	"cmp"
)

// Size is a width and a height.
type Size struct {
	Width  int `msgpack:"w"`
	Height int `msgpack:"h"`
}

// Check refuses a title or a text that is too long.
func (m *Inject) Check() error {
	return cmp.Or(CheckTitle(m.Title), CheckLimit("bytes of text in an event", int64(len(m.Event.Text)+len(m.Event.Key)), MaxTitle))
}

// CheckTitle refuses a window's title that is too long.
func CheckTitle(title string) error { return CheckLimit("title bytes", int64(len(title)), MaxTitle) }
