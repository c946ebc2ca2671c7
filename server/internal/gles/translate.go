package gles

import (
	"container/list"
	"errors"
	"fmt"
	"sync"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/glstream"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server/internal/glsl"
	"github.com/gpusrv/gpusrv/server/internal/working"
)

// translation is what the front end has made of a shader's source. Sessions share it.
type translation struct {
	stage       glsl.Stage
	source      string
	text        string     // for the driver; empty if the front end has refused the source
	key         dedupe.Key // of text
	version     string
	sizesPoints bool
	writesColor bool // through a built-in variable

	// Only the GPU's thread changes these, and only once.
	judged bool   // the shader is known to compile, or else not to
	log    string // why it does not
}

func (t *translation) bytes() int { return objectBytes + len(t.source) + len(t.text) }

// translate runs on the connection's goroutine. It returns nil if there is no memory for the result.
func (s *Session) translate(name uint32, source []byte, memory *working.Reservation) *translation {
	t := &translation{stage: glsl.Vertex}
	if name%glstream.NameClasses == glstream.FragmentShaderName {
		t.stage = glsl.Fragment
	}
	key := dedupe.Root([]byte{byte(t.stage)}, dedupe.Sum(source))
	if s.client.Shares {
		if known := s.translations.find(key); known != nil {
			return reserved(known, memory)
		}
	}
	if memory.Grow(int64(len(source))) != nil {
		return nil
	}
	t.source = string(source)
	before := memory.Used()
	err := t.run(s.language.Reserving(memory.Grow), s.constants)
	memory.Shrink(memory.Used() - before + int64(len(source)))
	if err != nil {
		t.judged, t.log = true, logOf(err)
	}
	if s.client.Shares && (err == nil || errors.Is(err, protocol.CodeShader)) { // A limit may be the server's memory just now.
		s.translations.add(key, t)
	}
	return reserved(t, memory)
}

func reserved(t *translation, memory *working.Reservation) *translation {
	if memory.Grow(int64(t.bytes())) != nil {
		return nil
	}
	return t
}

func (t *translation) run(target *glsl.Target, constants map[string]int) error {
	if err := wire.CheckLimit("shader bytes", int64(len(t.source)), wire.MaxShaderBytes); err != nil {
		return err
	}
	parsed, err := target.Parse(glsl.Source{Stage: t.stage, Text: t.source})
	if err != nil {
		return err
	}
	t.version = parsed.Dialect()
	if t.version != "100" && t.version != "300 es" {
		return wire.Errorf(protocol.CodeShader, "OpenGL ES 3.0 has no GLSL version %s", t.version)
	}
	t.sizesPoints, t.writesColor = parsed.Writes("gl_PointSize"), parsed.Writes("gl_FragColor") || parsed.Writes("gl_FragData")
	t.text, err = parsed.Rewrite(glsl.Options{Constants: constants})
	t.key = dedupe.Sum([]byte(t.text))
	return err
}

// logOf returns the info log for an error of the front end, a worker or the driver.
func logOf(err error) string {
	return fmt.Sprintln(wire.AsError(glsl.Explain(glsl.Vertex, err), 0).Message)
}

// translationCache keeps the latest translations by the hashes of their sources, so that a known shader costs only that
// hash. Any goroutine may use it, and the zero value is empty.
type translationCache struct {
	mu    sync.Mutex
	byKey map[dedupe.Key]*list.Element
	order list.List // of cachedTranslation, the least recently used first
	bytes int
}

type cachedTranslation struct {
	key dedupe.Key
	*translation
}

func (c *translationCache) find(key dedupe.Key) *translation {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry := c.byKey[key]
	if entry == nil {
		return nil
	}
	c.order.MoveToBack(entry)
	return entry.Value.(cachedTranslation).translation
}

func (c *translationCache) add(key dedupe.Key, t *translation) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byKey == nil {
		c.byKey = make(map[dedupe.Key]*list.Element)
	}
	if c.byKey[key] == nil {
		c.byKey[key], c.bytes = c.order.PushBack(cachedTranslation{key, t}), c.bytes+t.bytes()
	}
	for c.bytes > wire.MaxGLTranslations {
		oldest := c.order.Remove(c.order.Front()).(cachedTranslation)
		c.bytes -= oldest.bytes()
		delete(c.byKey, oldest.key)
	}
}

func (c *translationCache) clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.byKey, c.bytes = nil, 0
	c.order.Init()
}
