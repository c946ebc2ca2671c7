package client

import (
	"net"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// An exported method that would dereference a nil receiver calls orPlaceholder first. A placeholder
// is a released handle on a connection that refuses every request with ErrHandle, so the method's
// usual checks give the right result: an error if it returns one, and otherwise nothing.

func errNilHandle(what string) error { return wire.Errorf(ErrHandle, "the %s is nil", what) }

func errNilArgument(what string) error { return wire.Errorf(ErrInvalid, "the %s is nil", what) }

func nilConn(what string) *Conn {
	c := &Conn{nilHandle: errNilHandle(what), replies: newReplies(false), stopWatch: func() {}}
	c.info.Store(new(Info))
	c.replies.link.Store(&link{socket: new(net.UnixConn)})
	c.replies.fail(c.nilHandle)
	return c
}

func nilResource(what string) *resource { return &resource{conn: nilConn(what), released: true} }

func nilPass() *Pass {
	target := nilResource("pass")
	return &Pass{conn: target.conn, passState: passState{cv: Canvas{target: target}, over: true}}
}

func nilScene(what string) *Scene {
	s := &Scene{res: nilResource(what), inbox: new(inbox)}
	s.root.scene = s
	return s
}

func nilVector[T Number]() *Vector[T] {
	a := &Array[T]{&array{res: nilResource("vector")}}
	return &Vector[T]{conn: a.res.conn, host: mirror[T]{Array: a}, device: mirror[T]{Array: a}}
}

func (c *Conn) orPlaceholder() *Conn {
	if c == nil {
		return nilConn("connection")
	}
	return c
}

func (t *Texture) orPlaceholder() *Texture {
	if t == nil {
		return &Texture{res: nilResource("texture")}
	}
	return t
}

func (cv *Canvas) orPlaceholder() *Canvas {
	if cv == nil {
		return &Canvas{target: nilResource("canvas")}
	}
	return cv
}

func (s *Stream) orPlaceholder() *Stream {
	if s == nil {
		return &Stream{texture: &Texture{res: nilResource("stream")}}
	}
	return s
}

func (g *Geometry) orPlaceholder() *Geometry {
	if g == nil {
		return &Geometry{res: nilResource("geometry")}
	}
	return g
}

func (b *Buffer) orPlaceholder() *Buffer {
	if b == nil {
		return &Buffer{res: nilResource("buffer")}
	}
	return b
}

func (m *Mesh) orPlaceholder() *Mesh {
	if m == nil {
		return &Mesh{buffer: &Buffer{res: nilResource("mesh")}}
	}
	return m
}

func (a *TextureArray) orPlaceholder() *TextureArray {
	if a == nil {
		return &TextureArray{nilResource("texture array")}
	}
	return a
}

func (d *DepthBuffer) orPlaceholder() *DepthBuffer {
	if d == nil {
		return &DepthBuffer{nilResource("depth buffer")}
	}
	return d
}

func (f *Font) orPlaceholder() *Font {
	if f == nil {
		return &Font{res: nilResource("font")}
	}
	return f
}

func (p *StoredPath) orPlaceholder() *StoredPath {
	if p == nil {
		return &StoredPath{res: nilResource("path")}
	}
	return p
}

func (l *DisplayList) orPlaceholder() *DisplayList {
	if l == nil {
		return &DisplayList{nilResource("display list")}
	}
	return l
}

func (p *Program) orPlaceholder() *Program {
	if p == nil {
		return &Program{res: nilResource("program")}
	}
	return p
}

func (p *Pipeline) orPlaceholder() *Pipeline {
	if p == nil {
		return &Pipeline{res: nilResource("pipeline")}
	}
	return p
}

func (k *Kernel) orPlaceholder() *Kernel {
	if k == nil {
		return &Kernel{program: Program{res: nilResource("kernel")}}
	}
	return k
}

func (p *Pass) orPlaceholder() *Pass {
	if p == nil {
		return nilPass()
	}
	return p
}

func (w *Window) orPlaceholder() *Window {
	if w == nil {
		return &Window{res: nilResource("window"), inbox: new(inbox)}
	}
	return w
}

func (s *Scene) orPlaceholder() *Scene {
	if s == nil {
		return nilScene("scene")
	}
	return s
}

func (n *Node) orPlaceholder() *Node {
	if n == nil {
		return &nilScene("node").root
	}
	return n
}

func (a *Array[T]) orPlaceholder() *Array[T] {
	if a == nil {
		return &Array[T]{&array{res: nilResource("array"), elem: TypeOf[T](), dims: Dims{0}}}
	}
	return a
}

func (v *Vector[T]) orPlaceholder() *Vector[T] {
	if v == nil {
		return nilVector[T]()
	}
	return v
}

func (t *Transfer) orPlaceholder() *Transfer {
	if t == nil {
		return &Transfer{conn: nilConn("transfer")}
	}
	return t
}

func (l *TextLayout) orPlaceholder() *TextLayout {
	if l == nil {
		return &TextLayout{Lines: make([]TextLine, 1)}
	}
	return l
}
