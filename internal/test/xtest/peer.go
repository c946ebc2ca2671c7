package xtest

import (
	"encoding/binary"
	"image"
	"io"
	"net"
	"strconv"
	"strings"
	"testing"
	"time"
)

// The numbers of the X requests and events that a peer uses.
const (
	createWindow         = 1
	internAtom           = 16
	changeProperty       = 18
	getProperty          = 20
	setSelectionOwner    = 22
	sendEvent            = 25
	translateCoordinates = 40
	queryExtension       = 98

	errorPacket      = 0
	replyPacket      = 1
	selectionRequest = 30
	selectionNotify  = 31
	clientMessage    = 33
)

// peer is an X client, for what no tool does. Any failure stops its test.
type peer struct {
	net.Conn
	t        testing.TB
	id, root uint32 // id is free for a window
}

func word(b []byte, at int) uint32 { return binary.LittleEndian.Uint32(b[at:]) }
func half(b []byte, at int) int    { return int(binary.LittleEndian.Uint16(b[at:])) }

func (d *Display) connect(t testing.TB) *peer {
	conn, err := net.Dial("unix", "/tmp/.X11-unix/X"+strings.TrimPrefix(d.Name, ":"))
	p := &peer{Conn: conn, t: t}
	p.check(err)
	p.check(conn.SetDeadline(time.Now().Add(patience)))
	_, err = conn.Write([]byte{0: 'l', 2: 11, 11: 0}) // little-endian, version 11, no authorisation
	p.check(err)
	head := p.read(8)
	setup := p.read(4 * half(head, 6))
	if head[0] != replyPacket {
		t.Fatalf("the X server refuses a connection: %q", setup)
	}
	vendor, formats := (half(setup, 16)+3)&^3, 8*int(setup[21])
	p.id, p.root = word(setup, 4), word(setup, 32+vendor+formats)
	return p
}

func (p *peer) check(err error) {
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p *peer) read(n int) []byte {
	b := make([]byte, n)
	_, err := io.ReadFull(p, b)
	p.check(err)
	return b
}

// send writes a request of some words and then some text.
func (p *peer) send(op, detail byte, text string, words ...uint32) {
	text += "\x00\x00\x00"[:-len(text)&3]
	b := binary.LittleEndian.AppendUint16([]byte{op, detail}, uint16(1+len(words)+len(text)/4))
	for _, w := range words {
		b = binary.LittleEndian.AppendUint32(b, w)
	}
	_, err := p.Write(append(b, text...))
	p.check(err)
}

// await returns the next reply or event of a kind, and passes over the others.
func (p *peer) await(kind byte) []byte {
	const sentByClient = 0x80
	for {
		b := p.read(32)
		switch b[0] {
		case errorPacket:
			p.t.Fatalf("X request %d has met error %d", b[10], b[1])
		case replyPacket:
			b = append(b, p.read(4*int(word(b, 4)))...)
		}
		if b[0]&^sentByClient == kind {
			return b
		}
	}
}

func (p *peer) lookUp(op byte, name string) []byte {
	p.send(op, 0, name, uint32(len(name)))
	return p.await(replyPacket)
}

func (p *peer) atom(name string) uint32 { return word(p.lookUp(internAtom, name), 8) }

// Drop drops a list of URIs at a point in a window, as a file manager does, and waits until
// the window has taken it.
func (d *Display) Drop(t testing.TB, id string, at image.Point, uris ...string) {
	t.Helper()
	const version, inputOnly, anyType = 5, 2, 0
	p := d.connect(t)
	defer p.Close()
	number, err := strconv.ParseUint(id, 10, 32)
	p.check(err)
	window, list := uint32(number), strings.Join(uris, "\r\n")+"\r\n"
	p.send(getProperty, 0, "", window, p.atom("XdndAware"), anyType, 0, 1)
	if word(p.await(replyPacket), 8) == 0 {
		t.Fatalf("window %s takes no drops", id)
	}
	tell := func(what string, data [4]uint32) {
		p.send(sendEvent, 0, "", window, 0, clientMessage|32<<8, window, p.atom(what), p.id, data[0], data[1], data[2], data[3])
	}
	p.send(createWindow, 0, "", p.id, p.root, 0, 1<<16|1, inputOnly<<16, 0, 0)
	p.send(setSelectionOwner, 0, "", p.id, p.atom("XdndSelection"), 0)
	p.send(translateCoordinates, 0, "", window, p.root, uint32(at.Y<<16|at.X))
	onScreen := p.await(replyPacket)

	tell("XdndEnter", [4]uint32{version << 24, p.atom("text/uri-list")})
	tell("XdndPosition", [4]uint32{0, uint32(half(onScreen, 12)<<16 | half(onScreen, 14)), 0, p.atom("XdndActionCopy")})
	p.await(clientMessage) // XdndStatus
	tell("XdndDrop", [4]uint32{})
	asked := p.await(selectionRequest)
	requestor, target, property := word(asked, 12), word(asked, 20), word(asked, 24)
	p.send(changeProperty, 0, list, requestor, property, target, 8, uint32(len(list)))
	p.send(sendEvent, 0, "", requestor, 0, selectionNotify, word(asked, 4), requestor, word(asked, 16), target, property, 0, 0)
	p.await(clientMessage) // XdndFinished
}

// Cursor returns the pointer's picture and its hot spot.
func (d *Display) Cursor(t testing.TB) (*image.RGBA, image.Point) {
	t.Helper()
	const queryVersion, getCursorImage = 0, 4
	p := d.connect(t)
	defer p.Close()
	xfixes := p.lookUp(queryExtension, "XFIXES")[9]
	p.send(xfixes, queryVersion, "", 1, 0)
	p.await(replyPacket)
	p.send(xfixes, getCursorImage, "")
	reply := p.await(replyPacket)
	m := image.NewRGBA(image.Rect(0, 0, half(reply, 12), half(reply, 14)))
	copy(m.Pix, reply[32:])
	for i := 0; i < len(m.Pix); i += 4 { // it comes as BGRA
		m.Pix[i], m.Pix[i+2] = m.Pix[i+2], m.Pix[i]
	}
	return m, image.Pt(half(reply, 16), half(reply, 18))
}
