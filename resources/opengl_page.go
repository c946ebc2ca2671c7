package resources

import (
	"slices"

	"github.com/gpusrv/gpusrv/dedupe"
)

// glPage is a run of one client's small textures, which a game may have thousands of. One of them is small enough to guess,
// so each is shared only under a key that depends on the whole run, as if they lay in one atlas.
type glPage []glPageMember

type glPageMember struct {
	content *glData
	version int
	key     dedupe.Key
}

// add takes hashed content. If that completes the page, it returns the members with their keys, and begins the next page.
// The content decides where a page ends, so two programs whose textures differ in one place agree on the later pages.
func (p *glPage) add(g *glData, key dedupe.Key) (complete glPage) {
	const endEvery, maxBytes = 4, 4 * MinSharedBytes
	*p = append(slices.DeleteFunc(*p, func(m glPageMember) bool { return m.content.version != m.version }), glPageMember{g, g.version, key})
	var bytes int64
	for _, m := range *p {
		bytes += m.content.logical
	}
	if bytes < MinSharedBytes || key[0]%endEvery != 0 && bytes < maxBytes {
		return nil
	}
	complete, *p = *p, nil
	keys := make([]dedupe.Key, len(complete))
	for i, m := range complete {
		keys[i] = m.key
	}
	whole := dedupe.Root(describe('P'), keys...)
	for i := range complete {
		complete[i].key = dedupe.Root(describe('p', i), whole)
	}
	return complete
}

// settleGL takes content that has been hashed.
func (m *merger) settleGL(g *glData) {
	members := glPage{{content: g, key: g.rekey()}}
	if g.logical < MinSharedBytes {
		members = g.writer.page.add(g, members[0].key)
	}
	for _, member := range members {
		g, writer := member.content, member.content.writer
		if found := writer.find(member.key, false); found != nil {
			g.data().Unbind()
			m.index.retain(found)
			writer.assign(g.slot, found)
			m.counters.Merges++
		} else { // It is not cached, since its next holder would upload it all the same.
			g.writer, g.slot = nil, nil
			m.index.keys.AddKeyWhileHeld(g.entry, member.key)
		}
	}
}
