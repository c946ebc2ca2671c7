package svg

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

const (
	sniffBytes = 4096
	gzipMark   = "\x1f\x8b"
	spaces     = " \t\r\n"
)

// Sniff reports whether data begins as an SVG does. XML whose root lies beyond
// the first 4096 bytes has the benefit of the doubt.
func Sniff(data []byte) bool {
	head := data[:min(len(data), sniffBytes)]
	if bytes.HasPrefix(head, []byte(gzipMark)) {
		head, _ = gunzip(head, sniffBytes) // a head is always cut short
	}
	if start := bytes.TrimLeft(head, spaces+"\x00"); len(start) == 0 || start[0] != '<' && start[0] < 0xef {
		return false
	}
	text := toUTF8(head)
	body, _ := splitProlog(text)
	if !strings.HasPrefix(text, "<") || strings.HasPrefix(strings.ToLower(text), "<!doctype html") {
		return false
	}
	end := strings.IndexAny(body, spaces+"/>")
	if end < 0 {
		return body == "" || body[0] == '<'
	}
	return body[:end] == "<svg" || strings.HasSuffix(body[:end], ":svg")
}

func gunzip(data []byte, limit int64) ([]byte, error) {
	r, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	r.Multistream(false) // bytes after the end are ignored
	return io.ReadAll(io.LimitReader(r, limit))
}

// toUTF8 disregards the declared encoding. Only names and text can leave ASCII,
// and neither is drawn, so any other 8-bit encoding may pass for Latin-1.
func toUTF8(data []byte) string {
	var from encoding.Encoding
	switch string(data[:min(len(data), 2)]) {
	case "\xff\xfe", "<\x00":
		from = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case "\xfe\xff", "\x00<":
		from = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	default:
		data = bytes.TrimPrefix(data, []byte("\ufeff"))
		if !utf8.Valid(data) {
			from = charmap.ISO8859_1
		}
	}
	if from != nil {
		data, _ = from.NewDecoder().Bytes(data) // these replace what they cannot read
	}
	return strings.TrimLeft(string(data), spaces)
}

// splitProlog returns the text from the root element on, and the entities that
// are declared before it. External entities stay undeclared.
func splitProlog(s string) (body string, entities map[string]string) {
	entities = map[string]string{}
	for {
		switch s = strings.TrimLeft(s, spaces+"]>"); {
		case strings.HasPrefix(s, "<?"):
			_, s, _ = strings.Cut(s, "?>")
		case strings.HasPrefix(s, "<!--"):
			_, s, _ = strings.Cut(s[4:], "-->")
		case strings.HasPrefix(s, "%"):
			_, s, _ = strings.Cut(s, ";")
		case strings.HasPrefix(s, "<!"): // a DOCTYPE up to its subset, or a declaration in that
			var declaration string
			declaration, s = cutUnquoted(s, "[>")
			rest, isEntity := strings.CutPrefix(declaration, "<!ENTITY")
			if i := strings.IndexAny(rest, `"'`); isEntity && i >= 0 && len(entities) < wire.MaxSVGElements {
				entities[strings.TrimSpace(rest[:i])], _, _ = strings.Cut(rest[i+1:], rest[i:i+1])
			}
		default:
			return s, entities
		}
	}
}

// cutUnquoted cuts s around the first of the separators that is outside quotes.
func cutUnquoted(s, separators string) (before, after string) {
	var quote byte
	for i := range len(s) {
		switch c := s[i]; {
		case c == quote:
			quote = 0
		case quote != 0:
		case c == '"' || c == '\'':
			quote = c
		case strings.IndexByte(separators, c) >= 0:
			return s[:i], s[i+1:]
		}
	}
	return s, ""
}

// source returns a file's root element as plain UTF-8.
func (m *meter) source(data []byte) string {
	if len(data) <= wire.MaxSVGBytes && bytes.HasPrefix(data, []byte(gzipMark)) {
		var err error
		data, err = gunzip(data, wire.MaxSVGBytes+1)
		if errors.Is(err, io.ErrUnexpectedEOF) {
			m.fail(errCutShort)
		} else if err != nil {
			m.fail(fmt.Errorf("is damaged: %w", err))
		}
	}
	m.within(limitBytes, len(data), wire.MaxSVGBytes)
	if !m.hold(bytesPerByte * len(data)) {
		return ""
	}
	text := toUTF8(data)
	body, entities := splitProlog(text)
	if strings.Contains(text[:len(text)-len(body)], "<?xml-stylesheet") {
		m.fail(unsupported("an external style sheet"))
	}
	if len(entities) == 0 {
		return body
	}
	var expanded strings.Builder
	m.expand(&expanded, body, entities, 0)
	m.hold(bytesPerAttribute*len(entities) + bytesPerByte*max(0, expanded.Len()-len(body)))
	return expanded.String()
}

// expand replaces entities here because package xml sets no limit on them.
func (m *meter) expand(out *strings.Builder, s string, entities map[string]string, depth int) {
	m.within(limitDepth, depth, wire.MaxSVGDepth)
	first := true
	for piece := range strings.SplitSeq(s, "&") {
		if !m.work(16 + len(piece)) {
			return
		}
		name, rest, _ := strings.Cut(piece, ";")
		if value, ok := entities[name]; ok && !first {
			m.expand(out, value, entities, depth+1)
			piece = rest
		} else if !first {
			out.WriteByte('&')
		}
		first = false
		if !m.within(limitBytes, out.Len()+len(piece), wire.MaxSVGBytes) {
			return
		}
		out.WriteString(piece)
	}
}
