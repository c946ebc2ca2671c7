package gles

import (
	"github.com/gpusrv/gpusrv/protocol/glstream"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server/internal/working"
)

// Batch is whole commands, in memory that the client cannot change.
type Batch struct {
	words   []uint32       // that have not run
	sources []*translation // one for each SetSource among those
	begun   int            // commands
}

// Prepare checks the structure of a batch, and translates its shaders. One goroutine calls it, for each batch in turn.
// The memory that it reserves is in use until the batch has run.
func (s *Session) Prepare(data []byte, memory *working.Reservation) (*Batch, error) {
	if len(data)%4 != 0 {
		return nil, malformed("a batch that ends within a word").err()
	}
	b := &Batch{words: shm.View[uint32](data)}
	var command glstream.Command
	for rest, whole := b.words, false; len(rest) > 0; {
		rest, whole = command.Next(rest)
		switch {
		case !whole:
			return nil, malformed("a command that is unknown or cut short").err()
		case command.Op == glstream.OpSourceText: // One byte past the limit is enough to refuse the shader.
			s.text = append(s.text, command.Data[:min(len(command.Data), wire.MaxShaderBytes+1-len(s.text))]...)
		case command.Op == glstream.OpSetSource:
			b.sources, s.text = append(b.sources, s.translate(command.Args[0], s.text, memory)), nil
		}
	}
	return b, nil
}

// sourceText is left with nothing to do by Prepare.
func (*Session) sourceText([]byte) {}
