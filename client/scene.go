package client

import (
	"cmp"
	"encoding/hex"
	"iter"
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/client/internal/transport"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Scene is a tree of nodes that the server keeps and draws. Changes to its nodes become
// visible together, at Commit. A connection's equal subtrees are stored once.
type Scene struct {
	res   *resource
	queue *transport.Events

	// conn.mu guards these, and all of the nodes.
	root          Node
	nodes         int
	published     []*publication
	path          []int // the buffer that Node.path returns
	history       history
	created       time.Time
	lostNodes     map[*Node]error // the lost nodes of the draft
	committedLoss error           // why a node of the committed tree is lost
	draftResent   bool            // the draft has been sent to a new server, and not yet committed
}

// publication is a token, and where the server thinks that its node is.
type publication struct {
	secret, token wire.Token
	node          *Node
	path          []int
	placed        bool
	shown         bool // a commit has placed it
	withdrawing   bool
}

// NewScene makes a scene with nothing in it.
func (c *Conn) NewScene() (*Scene, error) {
	c = c.orPlaceholder()
	s := &Scene{nodes: 1, created: time.Now(), history: history{round: 1}, lostNodes: make(map[*Node]error)}
	s.root.scene = s
	var err error
	c.mu.Lock()
	defer c.mu.Unlock()
	s.res, err = createLocked(c, wire.KindScene, func(h wire.Handle) error {
		s.queue = c.in.Listen(h)
		return c.out.Send(&wire.CreateScene{Handle: h})
	})
	if err != nil {
		return nil, err
	}
	c.handles.At(s.res.handle).NoRecipe = true
	c.handles.Attach(s.res.handle, sceneRecovery{s})
	s.res.cleanup.Stop() // a window or another application may be showing it
	return s, nil
}

// Root returns the node that all others are under.
func (s *Scene) Root() *Node { return &s.orPlaceholder().root }

// Commit makes all changes since the last commit visible, wherever the scene is shown or embedded. Like Sync,
// it waits for the server and returns the first error. An invalid change is left out. If the whole commit is
// refused, as a cycle of embeddings is, the last commit stays visible and the changes wait for the next. While
// a node is lost, each commit takes effect and reports the loss: see [Node.Lost].
func (s *Scene) Commit() error {
	s = s.orPlaceholder()
	return s.res.conn.firstError(s.res.conn.retry(s.commit))
}

func (s *Scene) commit() error {
	c := s.res.conn
	c.mu.Lock()
	defer c.mu.Unlock()
	err := s.res.checkUsable(c)
	if err == nil && s.draftResent {
		err = s.resendAnimations()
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
	mark, committedLoss := s.history.mark(), error(nil)
	for _, committedLoss = range s.lostNodes {
		break
	}
	c.mu.Unlock()
	serverErr := done.Wait()
	c.mu.Lock()
	if transport.AsInterruption(serverErr) != nil || c.in.Err() != nil || done.Refused {
		return serverErr
	}
	if err := c.in.Replaced(done.Link); err != nil { // The new server has the previous commit.
		return err
	}
	s.history.commit(mark, s.age())
	for _, p := range s.published {
		p.shown = p.placed
	}
	s.committedLoss, s.draftResent = committedLoss, false
	return cmp.Or(serverErr, committedLoss)
}

// sendCommit runs under mu.
func (s *Scene) sendCommit() (*transport.Pending, error) {
	c := s.res.conn
	if err := (&Canvas{target: s.res}).prepare(0); err != nil {
		return nil, err
	}
	c.list.present = true
	err := c.endList()
	done := c.out.Expect()
	return done, cmp.Or(err, c.out.Write())
}

// age returns the time since the scene was made, which is never zero.
func (s *Scene) age() time.Duration { return time.Since(s.created) + 1 }

// loss returns why s does not show what was committed, or nil. The caller holds mu.
func (s *Scene) loss() error {
	if s.res.released {
		return nil
	}
	return cmp.Or(s.res.conn.handles.Lost(s.res.handle), s.committedLoss)
}

func (s *Scene) placePublished() (err error) {
	s.published = slices.DeleteFunc(s.published, func(p *publication) bool {
		if p.withdrawing || p.node.removed {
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

// Publish returns an unguessable token, with which any application can embed n and all that is under it: see
// [Node.SetEmbed]. It shows from the next Commit, and lasts until n is removed or withdrawn, or its scene is released.
func (n *Node) Publish() (token string, err error) {
	n = n.orPlaceholder()
	s := n.scene
	m := wire.Publish{Scene: s.res.handle}
	if _, err := unix.Getrandom(m.Secret[:], 0); err != nil {
		return "", os.NewSyscallError("getrandom", err)
	}
	var reply wire.Published
	if err := s.res.useWithRetry(func() error {
		if n.removed {
			return errRemoved()
		}
		if err := s.res.conn.out.Ask(&m, &reply).Wait(); err != nil {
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
				p.withdrawing = true
			}
		}
		return nil
	})
}

// Events yields a WithdrawnEvent for each subtree that the scene loses, and a RecoveredEvent
// after each recovery, until it is released or the connection ends.
func (s *Scene) Events() iter.Seq[Event] {
	s = s.orPlaceholder()
	return eventsOf(s.res.conn, s.queue)
}

// Release frees the scene, and empties the windows that show it. Releasing it again does nothing.
func (s *Scene) Release() {
	s = s.orPlaceholder()
	s.queue.Close()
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
	case s == nil || s.res == nil:
		c.deferError(errNilHandle("scene"))
	case cv.target.builder != nil:
		c.deferError(wire.Errorf(ErrInvalid, "a display list or a layer cannot have a scene"))
	case s.res.checkUsable(c) != nil:
		cv.target.deferDrawError(s.res.checkUsable(c))
	default:
		err := cv.recordReplay(wire.DrawScene, s.res.handle, 0, wire.Replay{Matrix: cv.matrix, Opacity: cv.opacity})
		cv.target.deferDrawError(cmp.Or(err, s.committedLoss))
	}
}

// SetScene has the server draw the window by itself, whenever the scene or the window changes and while anything in it
// is animated, even if this process is stopped. There are no FrameEvents until the scene is set to nil. Sync and Commit
// report what goes wrong in those frames.
func (w *Window) SetScene(s *Scene) {
	w = w.orPlaceholder()
	var h wire.Handle
	c := w.res.conn
	c.mu.Lock()
	defer c.mu.Unlock()
	err := c.checkCaller()
	if s != nil {
		s = s.orPlaceholder()
		h, err = s.res.handle, s.res.checkUsable(c)
	}
	if err == nil {
		w.scene = s
		w.hasScene.Store(s != nil)
	}
	w.setLocked(wire.SetWindow{Scene: &h}, err)
}

// Lost returns why a recovery has lost s or one of its committed nodes, or nil: see [Texture.Lost]. A scene
// with a lost node can still be edited, but each Commit and each draw of it reports the loss.
func (s *Scene) Lost() error {
	s = s.orPlaceholder()
	s.res.conn.mu.Lock()
	defer s.res.conn.mu.Unlock()
	return cmp.Or(s.res.conn.nilHandle, s.loss())
}

// SetLabel names the scene in statistics: see [Texture.SetLabel].
func (s *Scene) SetLabel(label string) error { return s.orPlaceholder().res.setLabel(label) }

func (s *Scene) orPlaceholder() *Scene {
	if s == nil || s.res == nil {
		return nilScene("scene")
	}
	return s
}

func nilScene(what string) *Scene {
	s := &Scene{res: nilResource(what)}
	s.root.scene, s.queue = s, s.res.conn.events
	return s
}
