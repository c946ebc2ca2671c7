package wire

import "fmt"

// Kind is the type of resource that a handle stands for.
type Kind uint8

// kindInfo is a row of the table of kinds.
type kindInfo struct {
	name             string
	onDevice, unique bool
}

// OnDevice reports whether the GPU's thread owns resources of this kind. A connection's goroutine owns the others.
func (k Kind) OnDevice() bool { return k.info().onDevice }

// Unique reports whether a resource of this kind has only one handle: it is never cloned or shared.
func (k Kind) Unique() bool { return k.info().unique }

func (k Kind) String() string {
	if name := k.info().name; name != "" {
		return name
	}
	return fmt.Sprintf("kind %d", uint8(k))
}

// Handle names a resource on one connection. The client chooses it: 6 bits of
// kind, 6 of generation and 20 of slot, from the top. Zero is no resource.
type Handle uint32

const generations = 1 << 6

// NewHandle packs a handle; slot is less than MaxHandles, and generation wraps.
func NewHandle(kind Kind, generation uint8, slot int) Handle {
	return Handle(kind)<<26 | Handle(generation%generations)<<20 | Handle(slot)
}

// Kind is the type of the resource.
func (h Handle) Kind() Kind { return Kind(h >> 26) }

// Generation tells h from earlier handles that had its slot.
func (h Handle) Generation() uint8 { return uint8(h>>20) % generations }

// Slot is h's place in the connection's table, which all kinds share.
func (h Handle) Slot() int { return int(h % MaxHandles) }

func (h Handle) String() string {
	return fmt.Sprintf("%v %d.%d", h.Kind(), h.Slot(), h.Generation())
}
