package gpu

// Lender is the part of a Device that lets another package call GL itself, between two of the device's own operations.
//
// From Lend to Reclaim the borrower may change the context's state, and sets all that it relies on. It finds EditUnit
// active, and leaves it so. It keeps to the texture units from FirstLentUnit, and has its own vertex arrays and
// framebuffers. Meanwhile only Info, Fence, Wait, Err and StreamRange of the device may be called.
type Lender interface {
	Lend()
	// Reclaim restores the state that the device relies on. The borrower has ended its queries and transform feedback,
	// and has unbound its uniform buffers.
	Reclaim()
	// BeforeDraw precedes each of the borrower's draws and clears, so that a software device keeps few of them in memory.
	BeforeDraw(newTarget bool)
}

const (
	// EditUnit is the active texture unit between draws. No shader reads it.
	EditUnit = StreamBinding + 1
	// FirstLentUnit is the first of the texture units that the device never uses. GL 4.3 has at least 80.
	FirstLentUnit = EditUnit + 1
)
