package scene

import (
	"slices"
	"time"
	"unsafe"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
)

// outlet is a published subtree. Nodes that embed it keep it alive, but not its tree, so
// they need no change when that does, and are not charged for it.
type outlet struct {
	resources.Entry
	token wire.Token

	// These are its scene's, and take effect at a commit.
	path            []int
	placed, leaving bool

	// The stage's mu guards these.
	source source
	ended  bool
	// waiters counts the scenes that await its publisher. While there are any, the stage has
	// the reference that the publisher will.
	waiters int
}

// Publish returns the token for a secret, which an embedder cannot work back from it.
func (s *Scene) Publish(secret wire.Token) (token wire.Token, err error) {
	if err := wire.CheckLimit("tokens of a scene", int64(len(s.outlets))+1, wire.MaxTokens); err != nil {
		return token, err
	}
	key := dedupe.Sum(append([]byte("gpusrv token"), secret[:]...))
	token = wire.Token(key[:len(token)])
	s.stage.change(func(c *change) {
		o := c.outlets[token]
		if o == nil {
			o = c.newOutlet(token)
		} else if o.waiters == 0 {
			err = wire.Errorf(protocol.CodeHandle, "the token is in use")
			return
		}
		o.waiters, s.outlets[token] = 0, o
	})
	return token, err
}

func (c *change) newOutlet(token wire.Token) *outlet {
	o := resources.Intern(c.store, &outlet{token: token}, resources.Listing{Kind: resources.KindScene, Bytes: int64(unsafe.Sizeof(outlet{}))})
	c.outlets[token] = o
	return o
}

// await is find for a token whose publisher may be yet to come.
func (s *Scene) await(a *wire.Awaited) (found resources.Item, err error) {
	s.stage.change(func(c *change) {
		o := c.outlets[a.Token]
		if o == nil || o.waiters > 0 && s.awaited[o] == nil {
			err = wire.CheckLimit("subtrees that a scene embeds", int64(len(s.awaited))+1, wire.MaxTokens)
			if err != nil {
				return
			}
			if o == nil {
				o = c.newOutlet(a.Token)
			}
			o.waiters++
			if s.awaited == nil {
				s.awaited = make(map[*outlet]*time.Timer)
			}
			s.awaited[o] = time.AfterFunc(time.Duration(a.Milliseconds)*time.Millisecond, func() {
				s.stage.change(func(c *change) { c.giveUp(s, o) })
			})
		}
		c.store.Retain(o)
		found = o
	})
	return found, err
}

// giveUp ends a scene's wait for an outlet, and the outlet if that was the last.
func (c *change) giveUp(s *Scene, o *outlet) {
	timer := s.awaited[o]
	if timer == nil {
		return
	}
	timer.Stop()
	delete(s.awaited, o)
	if o.waiters == 1 {
		c.end(o)
	}
	o.waiters = max(o.waiters-1, 0)
}

func errNoToken() error {
	return wire.Errorf(protocol.CodeHandle, "no subtree is published under the token: it is mistyped, or has been withdrawn")
}

func (s *Scene) place(op wire.EditOp, path []int, data []byte) error {
	token, err := recordOf[wire.Token](data)
	if err != nil {
		return err
	}
	o := s.outlets[*token]
	if o == nil {
		return errNoToken()
	}
	o.path, o.placed, o.leaving = slices.Clone(path), true, o.leaving || op == wire.EditWithdraw
	return nil
}

// find returns a reference to an outlet.
func (s *Stage) find(token wire.Token) (resources.Item, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	o := s.outlets[token]
	if o == nil {
		return nil, errNoToken()
	}
	s.store.Retain(o)
	return o, nil
}

func (c *change) end(o *outlet) {
	c.set(&o.source, nil)
	o.ended, c.ended = true, true
	delete(c.outlets, o.token)
	c.store.Release(o)
}

// tell lets a scene know, once, of each ended outlet that it embeds.
func (c *change) tell(s *Scene) {
	if s.source.root == nil {
		return
	}
	told := s.told
	s.told = nil
	for _, o := range s.source.root.embeds {
		if !o.ended {
			continue
		}
		if s.told == nil {
			s.told = make(map[*outlet]bool)
		}
		s.told[o] = true
		if !told[o] {
			c.after = append(c.after, func() { s.withdrawn(o.token) })
		}
	}
}

// hasCycle reports whether an outlet would be inside itself, if these had these trees.
// The others have none among themselves. The caller holds the stage's mu.
func hasCycle(next map[*outlet]*node) bool {
	const entered, left = 1, 2
	state := make(map[*outlet]int)
	var loops func(o *outlet) bool
	loops = func(o *outlet) bool {
		if state[o] != 0 {
			return state[o] == entered
		}
		root, changing := next[o]
		if !changing {
			root = o.source.root
		}
		state[o] = entered
		if root != nil && slices.ContainsFunc(root.embeds, loops) {
			return true
		}
		state[o] = left
		return false
	}
	for o := range next {
		if loops(o) {
			return true
		}
	}
	return false
}
