package resources

// A part of the budget is kept back, so that a new application can open a window and draw in it
// whatever the others hold.

// smallApp is the most content that a client may hold and still use the reserve, and the most in other windows.
const smallApp = 1 << 20

// reserveOf returns the size of the reserve, and how much of it is taken out of the budget. A small
// budget has no room for all of it, so windows may exceed that budget by the rest.
func reserveOf(budget int64) (size, kept int64) {
	if budget >= 32<<20 {
		kept = min(budget/8, 256<<20)
	}
	return max(kept, 24<<20), kept
}

// purpose is what an allocation is for, as far as the reserve is concerned.
type purpose uint8

const (
	forContent purpose = iota
	forDrawing         // glyphs and layers, which can be freed between any two frames
	forWindow          // the image of a client that has no other large window
	forFurtherWindow
)

// reserveGate decides who may use the reserve. One process may have a third of it.
type reserveGate struct {
	size    int64
	clock   *clock
	clients map[*Client]struct{}
}

// admit reports whether the acting client may take a from the reserve, and notes that it has.
func (g *reserveGate) admit(a allocation) bool {
	acting := g.clock.acting
	if acting == nil || a.restoring || a.purpose == forFurtherWindow || a.bytes > g.size/3 {
		return false
	}
	q := acting.quota
	if q.content+int64(btoi(a.purpose == forContent))*a.bytes > smallApp {
		return false
	}
	if a.purpose == forDrawing {
		return true
	}
	taken := a.bytes
	for c := range g.clients {
		if c.quota.pid == q.pid {
			c.quota.fromReserve = min(c.quota.fromReserve, c.quota.content+c.quota.windows) // the rest has been released
			taken += c.quota.fromReserve
		}
	}
	if taken > g.size/3 {
		return false
	}
	q.fromReserve += a.bytes
	return true
}
