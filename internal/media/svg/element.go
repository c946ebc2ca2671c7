package svg

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

const (
	svgNamespace   = "http://www.w3.org/2000/svg"
	xlinkNamespace = "http://www.w3.org/1999/xlink"
)

// An element is a node of the document.
type element struct {
	name     string            // empty in a foreign namespace, such as an editor's
	attrs    map[string]string // with the properties that CSS sets laid over them
	parent   *element          // from which it inherits
	children []*element
	hasText  bool // here or in a descendant
}

// under returns e as it is when it inherits from another parent.
func (e *element) under(parent *element) *element {
	moved := *e
	moved.parent = parent
	return &moved
}

// set drops the values that scripts write for a missing one.
func (e *element) set(name, value string) {
	if value != "null" && value != "undefined" {
		e.attrs[name] = value
	}
}

// parse returns the root, with style sheets applied.
func (l *layout) parse(data []byte) *element {
	var all []*element
	var open *element
	var sheet strings.Builder
	d := xml.NewDecoder(strings.NewReader(l.source(data)))
	for depth := 0; l.err == nil && (depth > 0 || all == nil); {
		token, err := d.Token()
		if err != nil {
			l.fail(xmlFault(err))
		}
		switch t := token.(type) {
		case xml.StartElement:
			open = l.newElement(t, open)
			all = append(all, open)
			if len(all) > wire.MaxSVGElements {
				l.within(limitElements, len(all), wire.MaxSVGElements)
			} else if all[0].name != "svg" {
				l.fail(damaged(fmt.Sprintf("its root element is %.40q in the namespace %.60q", t.Name.Local, t.Name.Space)))
			} else {
				depth++
				if depth > wire.MaxSVGDepth {
					l.within(limitDepth, depth, wire.MaxSVGDepth)
				}
			}
		case xml.EndElement:
			if open.parent != nil && open.hasText {
				open.parent.hasText = true
			}
			open, depth = open.parent, depth-1
		case xml.CharData:
			if open != nil && open.name == "style" {
				sheet.Write(t)
			} else if open != nil && strings.Trim(string(t), spaces) != "" {
				open.hasText = true
			}
		}
		l.hold(bytesPerNumber)
	}
	l.cascade(all, sheet.String())
	if l.err != nil {
		return nil
	}
	return all[0]
}

func xmlFault(err error) error {
	syntax, ok := errors.AsType[*xml.SyntaxError](err)
	switch {
	case errors.Is(err, io.EOF) || ok && strings.HasPrefix(syntax.Msg, "unexpected EOF"):
		return errCutShort
	case ok:
		return damaged(fmt.Sprintf("%.100s", syntax.Msg))
	}
	return damaged(fmt.Sprintf("%.100s", err))
}

func (l *layout) newElement(t xml.StartElement, parent *element) *element {
	e := &element{attrs: map[string]string{}, parent: parent}
	if t.Name.Space == svgNamespace || t.Name.Space == "" {
		e.name = t.Name.Local
	}
	if parent != nil {
		parent.children = append(parent.children, e)
	}
	if !l.hold(bytesPerElement + bytesPerAttribute*len(t.Attr)) {
		return e
	}
	for _, a := range t.Attr {
		isLink := a.Name.Local == "href" && (a.Name.Space == xlinkNamespace || a.Name.Space == "xlink")
		if a.Name.Space == "" || isLink && e.attrs["href"] == "" {
			e.set(a.Name.Local, strings.TrimSpace(a.Value))
		}
	}
	if id := e.attrs["id"]; id != "" && l.ids[id] == nil {
		l.ids[id] = e
	}
	return e
}

// own returns the value of an attribute or of a property that is not inherited.
func (m *meter) own(e *element, name string) string {
	for ; e != nil; e = e.parent {
		if v := e.attrs[name]; !m.work(2+len(v)) || v != "inherit" {
			return v
		}
	}
	return ""
}

// inherited returns the nearest value of a property.
func (m *meter) inherited(e *element, name string) string {
	for ; e != nil && m.work(2+len(e.attrs[name])); e = e.parent {
		switch v := e.attrs[name]; {
		case v == "initial":
			return ""
		case v != "" && v != "inherit" && v != "unset" && (name != "color" || !strings.EqualFold(v, "currentColor")):
			return v
		}
	}
	return ""
}

// find returns the element that a link names, or nil if there is none.
func (l *layout) find(link string) *element {
	id, local := strings.CutPrefix(link, "#")
	if !local && link != "" {
		l.fail(unsupported(fmt.Sprintf("a reference to another file (%.60q)", link)))
	}
	return l.ids[id]
}

// cutURL splits "url(link) rest".
func cutURL(value string) (link, rest string, ok bool) {
	value, ok = strings.CutPrefix(value, "url(")
	if ok {
		link, rest, ok = strings.Cut(value, ")")
	}
	return strings.Trim(link, spaces+`"'`), strings.TrimSpace(rest), ok
}

// target returns the element of the given kind that a property of e refers to, if any.
func (l *layout) target(e *element, property, kind string) *element {
	v := l.own(e, property)
	if v == "" || v == "none" {
		return nil
	}
	link, rest, ok := cutURL(v)
	if !ok || rest != "" {
		l.refuse(property, v)
	}
	if t := l.find(link); t != nil && t.name == kind {
		return t
	}
	return nil
}
