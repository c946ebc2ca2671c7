package server

import (
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/glyph"
	"github.com/gpusrv/gpusrv/server/internal/sched"
)

// peer is all that other goroutines may know of a connection.
type peer struct {
	resources.Identity
	client      *resources.Client
	account     *sched.Account
	queue       *sched.Queue
	out         *outbox
	closeReason []byte // in staging
	handleList  handleList
	rasterizer  atomic.Pointer[glyph.Rasterizer] // nil until it is needed
	opengl      atomic.Bool                      // it has sent OpenGL commands
}

// sees reports whether p may learn of another peer.
func (p *peer) sees(other *peer) bool { return other == p || !p.Sandboxed }

// peerTable lists the connections that have been greeted. A peer's staging memory stays mapped while
// the peer is listed. Any goroutine may use it.
type peerTable struct {
	log *slog.Logger

	mu       sync.Mutex
	peers    map[uint64]*peer
	lastID   uint64
	departed sched.Counts // of all connections that have ended
	ended    *stopReason  // once hangUpAll has been called
}

// stopReason is why a service ends.
type stopReason struct {
	sched.Failure
	deliberate bool
}

// newID is the clock in microseconds, or later, so that a server that is started again repeats none.
func (r *peerTable) newID() uint64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lastID = max(r.lastID+1, uint64(sched.MonotonicNanos()/1e3))
	return r.lastID
}

func (r *peerTable) add(p *peer) {
	r.mu.Lock()
	defer r.mu.Unlock()
	put(&r.peers, p.ID, p)
	if r.ended != nil {
		r.hangUp(p)
	}
}

func (r *peerTable) remove(p *peer) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.peers, p.ID)
	counts := p.account.Counts()
	r.departed.WindowFrames += counts.WindowFrames
	r.departed.DrawCalls += counts.DrawCalls
}

// visibleTo returns the peers that a viewer may learn of.
func (r *peerTable) visibleTo(viewer *peer) []*peer {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.DeleteFunc(slices.Collect(maps.Values(r.peers)), func(p *peer) bool { return !viewer.sees(p) })
}

// hangUpAll tells every client why the service ends, now or when it is added, and closes its
// socket. It does not need the GPU's thread.
func (r *peerTable) hangUpAll(why stopReason) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ended = &why
	for _, p := range r.peers {
		r.hangUp(p)
	}
}

func (r *peerTable) hangUp(p *peer) {
	record := wire.CloseReason{Cause: wire.CauseReset}
	if r.ended.deliberate {
		record.Cause = wire.CauseStopped
	} else if r.ended.Culprit == p.account {
		record.Cause = wire.CauseGuilty
		copy(record.Blamed[:], r.ended.Blamed)
		r.log.Error("a client's work is to blame", "pid", p.PID, "name", p.Name, "objects", r.ended.Blamed)
	}
	if p.opengl.Load() {
		r.log.Warn("an OpenGL program loses its contexts", "pid", p.PID, "name", p.Name)
	}
	copy(p.closeReason, shm.BytesOf(&record))
	p.out.hangUp()
}

// addCounts adds the work of each client that a viewer sees. It runs on the GPU's thread, so that
// no client in stats can have left.
func (r *peerTable) addCounts(stats *protocol.Stats, viewer *peer) {
	now, seen := sched.MonotonicNanos(), make(map[uint64]sched.Counts)
	r.mu.Lock()
	defer r.mu.Unlock()
	if !viewer.Sandboxed {
		stats.Counters.Frames, stats.Counters.DrawCalls = r.departed.WindowFrames, r.departed.DrawCalls
	}
	for id, p := range r.peers {
		if p == viewer {
			seen[id] = p.account.Counts()
		} else if viewer.sees(p) {
			seen[id] = p.account.PublicCounts(now)
		}
		stats.Counters.Frames += seen[id].WindowFrames
		stats.Counters.DrawCalls += seen[id].DrawCalls + seen[id].RunCalls
	}
	for i := range stats.Clients {
		row := &stats.Clients[i]
		row.Frames, row.GPUNanos = seen[row.ID].Frames, int64(seen[row.ID].GPUTime)
		if p := r.peers[row.ID]; p != nil {
			row.OpenGL = p.opengl.Load()
		}
	}
	stats.Process.ClockNanos = now
}

// put stores a value in a map that is made when it is first needed, so that an idle connection has none.
func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = make(map[K]V)
	}
	(*m)[key] = value
}
