package wire_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"os"
	"reflect"
	"slices"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// readerOf returns a reader of a socket that has data written to it, so many bytes at a time.
func readerOf(t *testing.T, data []byte, each int, limit int64) *wire.Reader {
	fds := check.Must(unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0))
	near, far := os.NewFile(uintptr(fds[0]), "near"), os.NewFile(uintptr(fds[1]), "far")
	defer near.Close()
	conn, written := check.Must(net.FileConn(near)), make(chan struct{})
	go func() {
		defer close(written)
		defer far.Close()
		for part := range slices.Chunk(data, each) {
			if _, err := far.Write(part); err != nil {
				return
			}
		}
	}()
	t.Cleanup(func() {
		_ = conn.Close()
		<-written
	})
	return wire.NewReader(conn.(*net.UnixConn), limit)
}

func TestTheLimitOnAReply(t *testing.T) {
	next := func(length, sent int) error {
		head := binary.LittleEndian.AppendUint32(nil, uint32(length))
		_, err := readerOf(t, append(head, make([]byte, 12+sent)...), 1<<20, wire.MaxReply).Next()
		return err
	}
	check.OK(t, next(wire.MaxReply, wire.MaxReply))
	check.Allocates(t, 64<<10, func() { check.JustPast(t, next(wire.MaxReply+1, 0), wire.MaxReply) })
}

// samples are the messages with the most structure.
func samples() []wire.Message {
	return []wire.Message{
		&wire.Hello{Version: 1, Name: "app"},
		&wire.LoadImages{Handles: []wire.Handle{1, 2}, Width: 3},
		&wire.Draw{Target: 1, List: wire.Span{Offset: 1 << 20, Length: 60}, Begin: wire.Size{Width: 1, Height: 2}},
		&wire.OpenFont{Family: "serif", Axes: []wire.FontAxis{{Tag: "wght", Value: 700}}},
		&wire.CreatePipeline{State: protocol.PipelineOptions{Vertices: []protocol.VertexLayout{{Stride: 8, Attributes: []protocol.Attribute{{Name: "at"}}}}}},
		&wire.Publish{Secret: wire.Token{1, 2, 3}},
		&wire.Rearrange{Steps: []wire.Arrangement{{Dims: [4]int64{1, 2, 3, 4}, Flip: true}}},
		&wire.Evaluate{Terms: []wire.Term{{Op: wire.TermNeg, Operands: []int{0}}}, Len: new(int64(9))},
		&wire.RunKernel{Uniforms: [][]byte{{1, 2, 3, 4}, nil}},
		&wire.Loaded{Images: []wire.LoadedImage{{Width: 1}, {Error: &protocol.Error{Code: protocol.CodeImage}}}},
		&wire.Measured{Texts: []wire.MeasuredText{{Lines: []byte{1}}}},
	}
}

// everyMessage returns an empty message of each type.
func everyMessage() []wire.Message {
	all := []wire.Message{new(protocol.Error), new(wire.Event), new(wire.Progress), new(wire.Refused)}
	for _, request := range wire.Requests() {
		all = append(all, request.Body)
		if request.Reply != nil {
			all = append(all, request.Reply)
		}
	}
	return all
}

// fill gives every field in v a value, so that all of their names are in a seed.
func fill(v reflect.Value) {
	switch kind := v.Kind(); {
	case !v.CanSet():
	case v.CanInt():
		v.SetInt(1)
	case v.CanUint():
		v.SetUint(1)
	case v.CanFloat():
		v.SetFloat(1)
	case kind == reflect.Bool:
		v.SetBool(true)
	case kind == reflect.String:
		v.SetString("a")
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem())
	case kind == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	case kind == reflect.Array:
		fill(v.Index(0))
	case kind == reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i))
		}
	}
}

func encoded(m wire.Message, seq uint64) []byte {
	var out wire.Encoder
	out.Encode(m, seq, 0)
	return out.Bytes()
}

// However a stream is cut up, the reader finds the frames that are in it, takes memory in
// proportion to it, and gives errors with codes. What it decodes survives a round trip.
func FuzzReader(f *testing.F) {
	var all []byte
	for i, m := range samples() {
		f.Add(encoded(m, uint64(i)), uint8(i))
		all = append(all, encoded(m, 0)...)
	}
	f.Add(all, uint8(255))
	types := make(map[wire.Op]reflect.Type)
	for _, m := range everyMessage() {
		if op, body := wire.OpOf(m), reflect.ValueOf(m).Elem(); types[op] == nil {
			types[op] = body.Type()
			fill(body)
			f.Add(encoded(m, 1), uint8(255))
		}
	}
	f.Fuzz(func(t *testing.T, stream []byte, each uint8) {
		in := readerOf(t, stream, int(each)+1, wire.MaxRequest)
		for {
			h, err := in.Next()
			if len(stream) < 16 {
				check.Is(t, err, io.EOF)
				return
			}
			size := 16 + int(binary.LittleEndian.Uint32(stream))
			if whole := size <= min(len(stream), 16+wire.MaxRequest) && h.Files == 0; !whole {
				check.Equal(t, "the stream is refused", err != nil, true)
				return
			}
			check.OK(t, err)
			check.Equal(t, "the header", h, wire.Header{Op: wire.Op(binary.LittleEndian.Uint16(stream[4:])), Seq: binary.LittleEndian.Uint64(stream[8:])})
			stream = stream[size:]
			if of := types[h.Op]; of != nil {
				roundTrip(t, in, size, of)
			}
		}
	})
}

func roundTrip(t *testing.T, in *wire.Reader, size int, of reflect.Type) {
	m, again := reflect.New(of).Interface().(wire.Message), reflect.New(of).Interface().(wire.Message)
	var err error
	check.Allocates(t, 4<<20+512*int64(size), func() { err = in.Decode(m) })
	if errors.Is(err, protocol.CodeMalformed) || errors.Is(err, protocol.CodeLimit) {
		return
	}
	check.OK(t, err)
	back := readerOf(t, encoded(m, 0), 1<<20, wire.MaxReply)
	check.Must(back.Next())
	check.OK(t, back.Decode(again))
	if !bytes.Equal(encoded(m, 0), encoded(again, 0)) {
		t.Fatalf("%+v became %+v", m, again)
	}
}
