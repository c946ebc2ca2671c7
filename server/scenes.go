package server

import (
	"cmp"
	"encoding/hex"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/scene"
)

func sceneHandlers() []handler[*conn] {
	return servedBy(func(c *conn) *sceneSet { return &c.scenes },
		onCommand((*sceneSet).create),
		onEachFrame((*sceneSet).edit, func(m *wire.FrameMessages) *wire.EditScene { return &m.EditScene }),
		onQuery((*sceneSet).publish),
		onRelease(wire.KindScene, (*sceneSet).release),
	)
}

// sceneSet is one client's scenes. The handleList has what each of them last committed.
type sceneSet struct {
	*requestPath
	fonts    *fontSet
	registry *scene.Registry
	windows  *windowIndex
	scenes   map[wire.Handle]*scene.Scene
	owner    *scene.Owner // nil until the client has made a scene
}

func (set *sceneSet) create(m *wire.CreateScene) { set.jobs.refuse(m.Handle, set.add(m.Handle)) }

func (set *sceneSet) add(h wire.Handle) error {
	if h.Kind() != wire.KindScene || set.scenes[h] != nil {
		return wire.Errorf(protocol.CodeHandle, "%v is in use, or is not for a scene", h)
	}
	if err := wire.CheckLimit("scenes", int64(len(set.scenes))+1, wire.MaxScenes); err != nil {
		return err
	}
	if set.owner == nil {
		set.owner = set.registry.NewOwner(set.client, set.in.quota)
	}
	s, err := set.owner.NewScene(func(token wire.Token) {
		e := wire.Event{Window: h, Kind: wire.EventWithdrawn, Text: hex.EncodeToString(token[:])}
		set.out.sendEvent(e)
		for _, w := range set.windows.find(func(owner *resources.Client, _ string) bool { return owner == set.client }) {
			if w.state().shown.handle == h {
				w.report(e)
			}
		}
	})
	if err == nil {
		put(&set.scenes, h, s)
		set.updateHandleList(h, s)
	}
	return err
}

func (set *sceneSet) updateHandleList(h wire.Handle, s *scene.Scene) {
	set.handleList.update(h, func(e *catalogEntry) { e.item, e.nodes = s.Committed() })
}

func (set *sceneSet) lookUp(h wire.Handle) (*scene.Scene, error) {
	if s := set.scenes[h]; s != nil {
		return s, nil
	}
	return nil, errNoSuch(h, wire.KindScene)
}

func (set *sceneSet) release(h wire.Handle) {
	s, err := set.lookUp(h)
	if err != nil {
		set.jobs.refuse(h, err)
		return
	}
	delete(set.scenes, h)
	set.handleList.forget(h)
	s.Close()
	set.jobs.flush() // so that the trimmer sees what has been freed
	set.out.sendEvent(wire.Event{Window: h, Kind: wire.EventGone})
}

func (set *sceneSet) edit(seq uint64, m *wire.EditScene) error {
	_, err := set.in.span(m.Edits)
	if err := cmp.Or(err, wire.CheckLimit("bytes of edits", int64(m.Edits.Length), wire.MaxDrawList)); err != nil {
		return err
	}
	refused := m.Commit
	if err := set.in.withPayload(m.Handle, m.Edits, m.Edits.Length, set.jobs.refuse, func(data []byte) (work, error) {
		s, err := set.lookUp(m.Handle)
		if err != nil {
			return work{}, err
		}
		from := newResolver(set.fonts)
		defer from.close()
		err = s.Edit(data, from)
		if m.Commit {
			refusal := set.in.memory.GrowForContent(s.CommitBytes())
			if refusal == nil {
				refusal = s.Commit(from)
			}
			set.updateHandleList(m.Handle, s)
			refused, err = refusal != nil, cmp.Or(refusal, err)
		}
		return work{}, err
	}); err != nil {
		return err
	}
	if refused && seq != 0 {
		set.out.send(0, &wire.Refused{Request: seq})
	}
	return set.jobs.sync(seq, false)
}

func (set *sceneSet) publish(m *wire.Publish) (*wire.Published, error) {
	s, err := set.lookUp(m.Scene)
	if err != nil {
		return nil, err
	}
	token, err := s.Publish(m.Secret)
	return &wire.Published{Token: token}, err
}

func (set *sceneSet) close() {
	for h := range set.scenes {
		set.release(h)
	}
}
