package client

import (
	"cmp"
	"encoding/hex"
	"errors"
	"iter"
	"os"
	"slices"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Scene is a tree of nodes that the server keeps and draws. Changes to its nodes become
// visible together, at Commit. A connection's equal subtrees are stored once.
type Scene struct {
	res   *resource
	inbox *inbox

	// conn.mu guards these, and all of the nodes.
	root      Node
	nodes     int
	published []*publication
	path      []int // room for one
	history   history
	made      time.Time
	lostNodes map[*Node]error // of the draft
	lacks     error           // what was last committed has such a node
	rebuilt   bool            // the draft has been sent to a new server, and not yet committed
}

// publication is a token, and where the server thinks that its node is.
type publication struct {
	secret, token wire.Token
	node          *Node
	path          []int
	placed        bool
	shown         bool // a commit has placed it
	leaving       bool
}

// NewScene makes a scene with nothing in it.
func (c *Conn) NewScene() (*Scene, error) {
	c = c.orPlaceholder()
	s := &Scene{nodes: 1, made: time.Now(), history: history{round: 1}}
	s.root.scene = s
	var err error
	c.mu.Lock()
	defer c.mu.Unlock()
	s.res, err = c.createLocked(wire.KindScene, func(h wire.Handle) error {
		s.inbox = c.replies.listen(h)
		return c.send(&wire.CreateScene{Handle: h})
	})
	if err != nil {
		return nil, err
	}
	c.scenes[s.res.handle] = s
	s.res.cleanup.Stop() // a window or another application may be showing it
	return s, nil
}

// Root returns the node that all others are under.
func (s *Scene) Root() *Node { return &s.orPlaceholder().root }

// Commit makes all changes since the last one visible, wherever the scene is shown or
// embedded. Like Sync, it waits for the server and reports the first mistake. A change
// that was mistaken is left out. If the whole is refused, as a cycle of embeddings is, the
// last commit stays visible and the changes wait for the next. While a node is lost, each
// commit takes effect and reports that: see [Node.Lost].
func (s *Scene) Commit() error {
	s = s.orPlaceholder()
	return s.res.conn.firstError(s.res.conn.retry(s.commit))
}

func (s *Scene) commit() error {
	c := s.res.conn
	c.mu.Lock()
	defer c.mu.Unlock()
	err := s.res.usable(c)
	if err == nil && s.rebuilt {
		err = s.retime()
	}
	if err == nil {
		err = s.placePublished()
	}
	if err != nil {
		return err
	}
	done, err := s.sendCommit()
	if err != nil {
		return err
	}
	mark, lacks := s.history.mark(), error(nil)
	for _, lacks = range s.lostNodes {
		break
	}
	c.mu.Unlock()
	verdict := done.wait()
	c.mu.Lock()
	if _, cut := errors.AsType[*interruption](verdict); cut || c.replies.err() != nil || done.refused {
		return verdict
	}
	if err := c.outlived(done.link); err != nil { // the new server has the commit before
		return err
	}
	s.history.commit(mark, s.age())
	for _, p := range s.published {
		p.shown = p.placed
	}
	s.lacks, s.rebuilt = lacks, false
	return cmp.Or(verdict, lacks)
}

// sendCommit runs under mu.
func (s *Scene) sendCommit() (*pending, error) {
	c := s.res.conn
	if err := c.prepare(&Canvas{target: s.res}, 0); err != nil {
		return nil, err
	}
	c.list.present = true
	err := c.endList()
	done := c.replies.expect(c.seq, wire.OpFor[wire.EditScene](), nil)
	return done, cmp.Or(err, c.write())
}

// age is never zero.
func (s *Scene) age() time.Duration { return time.Since(s.made) + 1 }

// flaw returns why s does not look as it was committed. The caller holds mu.
func (s *Scene) flaw() error {
	if s.res.released {
		return nil
	}
	return cmp.Or(s.res.conn.handles.lost(s.res.handle), s.lacks)
}

func (s *Scene) placePublished() (err error) {
	s.published = slices.DeleteFunc(s.published, func(p *publication) bool {
		if p.leaving || p.node.removed {
			err = cmp.Or(err, s.edit(wire.EditWithdraw, nil, p.token[:]))
			return true
		}
		if path := p.node.path(); !p.placed || !slices.Equal(path, p.path) {
			p.path, p.placed = slices.Clone(path), true
			err = cmp.Or(err, s.edit(wire.EditPlace, path, p.token[:]))
		}
		return false
	})
	return err
}

// Publish returns an unguessable token, with which any application can embed n and all
// that is under it: see [Node.SetEmbed]. It shows from the next Commit, and lasts until n
// is removed or withdrawn, or its scene is released.
func (n *Node) Publish() (token string, err error) {
	n = n.orPlaceholder()
	s := n.scene
	m := wire.Publish{Scene: s.res.handle}
	if _, err := unix.Getrandom(m.Secret[:], 0); err != nil {
		return "", os.NewSyscallError("getrandom", err)
	}
	var reply wire.Published
	if err := s.res.insist(func() error {
		if n.removed {
			return errRemoved()
		}
		if err := s.res.conn.ask(&m, &reply).wait(); err != nil {
			return err
		}
		s.published = append(s.published, &publication{secret: m.Secret, token: reply.Token, node: n})
		return nil
	}); err != nil {
		return "", err
	}
	return hex.EncodeToString(reply.Token[:]), nil
}

// Withdraw ends all of n's tokens, at the next Commit.
func (n *Node) Withdraw() {
	n.change(func() error {
		for _, p := range n.scene.published {
			if p.node == n {
				p.leaving = true
			}
		}
		return nil
	})
}

// Events yields a WithdrawnEvent for each subtree that the scene loses, and a RecoveredEvent
// after each recovery, until it is released or the connection ends.
func (s *Scene) Events() iter.Seq[Event] {
	s = s.orPlaceholder()
	return s.res.conn.events(s.inbox)
}

// Release gives the scene up, and empties the windows that show it. Releasing it again
// does nothing.
func (s *Scene) Release() {
	s = s.orPlaceholder()
	s.res.conn.replies.ignore(s.res.handle, s.inbox)
	s.res.release()
}

// DrawScene draws s as it was last committed. In a window, a FrameEvent comes whenever
// that would look different. A display list or a layer cannot have a scene.
func (cv *Canvas) DrawScene(s *Scene) {
	cv = cv.orPlaceholder()
	c := cv.target.conn
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case s == nil:
		c.keep(wire.Errorf(ErrHandle, "the scene is nil"))
	case cv.target.recording != nil:
		c.keep(wire.Errorf(ErrInvalid, "a display list or a layer cannot have a scene"))
	case s.res.usable(c) != nil:
		c.keepDrawn(cv.target, s.res.usable(c))
	default:
		if err := c.prepare(cv, int(unsafe.Sizeof(wire.Replay{}))); err != nil {
			c.keepDrawn(cv.target, err)
			return
		}
		c.keepDrawn(cv.target, s.lacks)
		c.list.add(wire.Command{Op: wire.DrawScene, Object: s.res.handle})
		*extend[wire.Replay](&c.list) = wire.Replay{Matrix: cv.matrix, Visible: wire.RectOf(cv.area()), Opacity: cv.opacity}
	}
}

// SetScene has the server draw the window by itself, whenever the scene or the window
// changes and while anything in it is animated, even if this process is stopped. There
// are no FrameEvents until the scene is set to nil. Sync and Commit report what goes
// wrong in those frames.
func (w *Window) SetScene(s *Scene) {
	w = w.orPlaceholder()
	var h wire.Handle
	c := w.res.conn
	c.mu.Lock()
	defer c.mu.Unlock()
	err := c.refusal()
	if s != nil {
		h, err = s.res.handle, s.res.usable(c)
	}
	if err == nil {
		w.scene = s
		w.hasScene.Store(s != nil)
	}
	w.setLocked(wire.SetWindow{Scene: &h}, err)
}
