package server

import (
	"slices"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// allHandlers lists the topics. Each topic's file lists its own handlers.
func allHandlers() []handler[*conn] {
	return slices.Concat(
		connectionHandlers(),
		handleHandlers(),
		textureHandlers(),
		streamHandlers(),
		loadHandlers(),
		geometryHandlers(),
		bufferHandlers(),
		programHandlers(),
		pipelineHandlers(),
		fontHandlers(),
		pathHandlers(),
		listHandlers(),
		drawHandlers(),
		sceneHandlers(),
		windowHandlers(),
		clipboardHandlers(),
		arrayHandlers(),
		observerHandlers(),
		openGLHandlers(),
	)
}

// handler has a part P of a connection either serve one type of request, or release one kind of handle.
type handler[P any] struct {
	op wire.Op
	// serve decodes and serves the current request. An error ends the connection: it is for a stream
	// that cannot be followed any further, as after a payload whose size cannot be known.
	serve    func(part P, in *inbox, seq uint64) error
	activity protocol.Activity

	kind    wire.Kind
	release func(P, wire.Handle)
}

// on returns the handler for the request that a function takes.
func on[P, T any](serve func(part P, seq uint64, m *T) error) handler[P] {
	return onEachFrame(serve, func(*wire.FrameMessages) *T { return new(T) })
}

// onEachFrame is on for a function that is done with its message when it returns, so that the
// message can be reused.
func onEachFrame[P, T any](serve func(part P, seq uint64, m *T) error, reuse func(*wire.FrameMessages) *T) handler[P] {
	return handler[P]{op: wire.OpFor[T](), serve: func(part P, in *inbox, seq uint64) error {
		m := reuse(&in.reused)
		*m = *new(T)
		if err := in.reader.Decode(m); err != nil {
			return err
		}
		return serve(part, seq, m)
	}}
}

// onQuery is on for a function whose result or error is the reply.
func onQuery[P, T, R any](answer func(part P, m *T) (*R, error)) handler[P] {
	return handler[P]{op: wire.OpFor[T](), serve: func(part P, in *inbox, seq uint64) error {
		m := new(T)
		if err := in.reader.Decode(m); err != nil {
			return err
		}
		result, err := answer(part, m)
		in.out.reply(seq, result, err)
		return nil
	}}
}

// onCommand is on for a function that sends no reply and cannot end the connection.
func onCommand[P, T any](serve func(part P, m *T)) handler[P] {
	return on(func(part P, _ uint64, m *T) error {
		serve(part, m)
		return nil
	})
}

// onRelease returns the handler for releasing a kind of handle. A kind without one is released
// by releaseContent.
func onRelease[P any](kind wire.Kind, release func(P, wire.Handle)) handler[P] {
	return handler[P]{kind: kind, release: release}
}

// servedBy binds handlers to the part that a function finds in a connection, or makes of its parts.
func servedBy[P any](part func(*conn) P, handlers ...handler[P]) (bound []handler[*conn]) {
	for _, h := range handlers {
		bound = append(bound, handler[*conn]{
			op: h.op, serve: func(c *conn, in *inbox, seq uint64) error { return h.serve(part(c), in, seq) },
			kind: h.kind, release: func(c *conn, handle wire.Handle) { h.release(part(c), handle) },
		})
	}
	return bound
}

// dispatchTable finds a handler by a request's Op, or by the kind of a handle that is released.
type dispatchTable struct {
	byOp   map[wire.Op]handler[*conn]
	byKind map[wire.Kind]handler[*conn]
}

func newDispatchTable() dispatchTable {
	requests, table := wire.Requests(), dispatchTable{make(map[wire.Op]handler[*conn]), make(map[wire.Kind]handler[*conn])}
	for _, h := range allHandlers() {
		if h.op == 0 {
			table.byKind[h.kind] = h
			continue
		}
		h.activity = requests[h.op-1].Activity
		table.byOp[h.op] = h
	}
	return table
}
