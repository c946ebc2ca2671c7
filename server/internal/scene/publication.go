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

// publication is a subtree that is published under a token. A node that embeds it holds the publication but not its
// tree, so the node need not change when the tree does, and its client is not charged for the tree.
type publication struct {
	resources.Entry
	token wire.Token

	// The publishing scene owns these, which take effect at its next commit.
	path                []int
	placed, withdrawing bool

	// The registry's mu guards these.
	tree      liveTree
	withdrawn bool
	// waiters counts the scenes that wait for the token to be published. While there are any, the registry holds the
	// reference that the publisher will take over.
	waiters int
}

// Publish registers a token and returns it. The token is a hash of the secret, so an embedder cannot recover the
// secret.
func (s *Scene) Publish(secret wire.Token) (token wire.Token, err error) {
	if err := wire.CheckLimit("tokens of a scene", int64(len(s.publications))+1, wire.MaxTokens); err != nil {
		return token, err
	}
	key := dedupe.Sum(append([]byte("gpusrv token"), secret[:]...))
	token = wire.Token(key[:len(token)])
	s.registry.update(func(c *transaction) {
		o := c.publications[token]
		if o == nil {
			o = c.newPublication(token)
		} else if o.waiters == 0 {
			err = wire.Errorf(protocol.CodeHandle, "the token is in use")
			return
		}
		o.waiters, s.publications[token] = 0, o
	})
	return token, err
}

func (c *transaction) newPublication(token wire.Token) *publication {
	o := resources.Intern(c.store, &publication{token: token}, resources.Listing{Kind: resources.KindScene, Bytes: int64(unsafe.Sizeof(publication{}))})
	c.publications[token] = o
	return o
}

// await is like Registry.find, for a token that may not have been published yet.
func (s *Scene) await(a *wire.PendingEmbed) (found resources.Item, err error) {
	s.registry.update(func(c *transaction) {
		o := c.publications[a.Token]
		if o == nil || o.waiters > 0 && s.awaited[o] == nil {
			err = wire.CheckLimit("subtrees that a scene embeds", int64(len(s.awaited))+1, wire.MaxTokens)
			if err != nil {
				return
			}
			if o == nil {
				o = c.newPublication(a.Token)
			}
			o.waiters++
			if s.awaited == nil {
				s.awaited = make(map[*publication]*time.Timer)
			}
			s.awaited[o] = time.AfterFunc(time.Duration(a.Milliseconds)*time.Millisecond, func() {
				s.registry.update(func(c *transaction) { c.stopWaiting(s, o) })
			})
		}
		c.store.Retain(o)
		found = o
	})
	return found, err
}

// stopWaiting ends a scene's wait for a publication, and withdraws the publication if no other scene waits for it.
func (c *transaction) stopWaiting(s *Scene, o *publication) {
	timer := s.awaited[o]
	if timer == nil {
		return
	}
	timer.Stop()
	delete(s.awaited, o)
	if o.waiters == 1 {
		c.withdraw(o)
	}
	o.waiters = max(o.waiters-1, 0)
}

func errNoToken() error {
	return wire.Errorf(protocol.CodeHandle, "no subtree is published under the token: it is mistyped, or has been withdrawn")
}

func (s *Scene) editPublication(op wire.EditOp, path []int, data []byte) error {
	token, err := recordOf[wire.Token](data)
	if err != nil {
		return err
	}
	o := s.publications[*token]
	if o == nil {
		return errNoToken()
	}
	o.path, o.placed, o.withdrawing = slices.Clone(path), true, o.withdrawing || op == wire.EditWithdraw
	return nil
}

// find returns a reference to a publication.
func (s *Registry) find(token wire.Token) (resources.Item, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	o := s.publications[token]
	if o == nil {
		return nil, errNoToken()
	}
	s.store.Retain(o)
	return o, nil
}

func (c *transaction) withdraw(o *publication) {
	c.setRoot(&o.tree, nil)
	o.withdrawn, c.withdrawn = true, true
	delete(c.publications, o.token)
	c.store.Release(o)
}

// notifyWithdrawn tells a scene, once, of each withdrawn publication that it embeds.
func (c *transaction) notifyWithdrawn(s *Scene) {
	if s.tree.root == nil {
		return
	}
	notified := s.notified
	s.notified = nil
	for _, o := range s.tree.root.embeds {
		if !o.withdrawn {
			continue
		}
		if s.notified == nil {
			s.notified = make(map[*publication]bool)
		}
		s.notified[o] = true
		if !notified[o] {
			c.after = append(c.after, func() { s.onWithdrawn(o.token) })
		}
	}
}

// hasCycle reports whether a publication would embed itself if those in next had their new trees. The other
// publications have no cycle among themselves. The caller holds the registry's mu.
func hasCycle(next map[*publication]*node) bool {
	const entered, left = 1, 2
	state := make(map[*publication]int)
	var loops func(o *publication) bool
	loops = func(o *publication) bool {
		if state[o] != 0 {
			return state[o] == entered
		}
		root, changing := next[o]
		if !changing {
			root = o.tree.root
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
