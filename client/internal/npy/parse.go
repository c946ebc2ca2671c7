package npy

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// scanner is the text that is left. It knows as much of Python as writers of headers use.
type scanner string

const space = " \t\r\n\x00"

// take consumes a token, if that is next.
func (s *scanner) take(token string) bool {
	rest, ok := strings.CutPrefix(strings.TrimLeft(string(*s), space), token)
	if ok {
		*s = scanner(rest)
	}
	return ok
}

func (s *scanner) expected(what string) error {
	return refuse("its header is malformed: %s is expected at %.24q", what, strings.Trim(string(*s), space))
}

// word consumes a name or a number.
func (s *scanner) word() string {
	text := strings.TrimLeft(string(*s), space)
	end := strings.IndexAny(text+",", ",:)]}"+space)
	*s = scanner(text[end:])
	return text[:end]
}

func (s *scanner) quoted() (string, error) {
	for _, opening := range [...]string{`'`, `"`, `u'`, `u"`} { // Python 2 marks Unicode
		if !s.take(opening) {
			continue
		}
		if text, rest, closed := strings.Cut(string(*s), opening[len(opening)-1:]); closed {
			*s = scanner(rest)
			return text, nil
		}
		return "", s.expected("a closing quote")
	}
	return "", s.expected("a string")
}

// list calls item for each up to the closing bracket, before which a comma is optional.
func (s *scanner) list(closing string, item func() error) error {
	for !s.take(closing) {
		if err := item(); err != nil {
			return err
		}
		if s.take(closing) {
			break
		}
		if !s.take(",") {
			return s.expected("a comma or " + closing)
		}
	}
	return nil
}

func parse(text string) (h Header, err error) {
	s, missing := scanner(text), []string{"descr", "fortran_order", "shape"}
	if !s.take("{") {
		return h, s.expected("{")
	}
	err = s.list("}", func() error {
		key, err := s.quoted()
		if err != nil {
			return err
		}
		if !s.take(":") {
			return s.expected("a colon")
		}
		missing = slices.DeleteFunc(missing, func(name string) bool { return name == key })
		switch key {
		case "descr":
			h.Elem, h.BigEndian, err = s.descr()
		case "fortran_order":
			h.Fortran, err = s.truth()
		case "shape":
			h.Dims, err = s.shape()
		default:
			err = refuse("its header has the unknown key %.24q", key)
		}
		return err
	})
	switch {
	case err != nil:
	case len(missing) > 0:
		err = refuse("its header has no %q", missing[0])
	case strings.Trim(string(s), space) != "":
		err = s.expected("the end")
	}
	return h, err
}

func (s *scanner) truth() (bool, error) {
	at := *s
	truth, err := strconv.ParseBool(s.word())
	if err != nil {
		return false, at.expected("True or False")
	}
	return truth, nil
}

func (s *scanner) shape() ([]int, error) {
	closing := ")"
	if s.take("[") {
		closing = "]"
	} else if !s.take("(") {
		return nil, s.expected("a shape")
	}
	dims, count, elements := []int{}, 0, 1.0
	err := s.list(closing, func() error {
		at := *s
		n, err := strconv.Atoi(strings.TrimRight(s.word(), "Ll")) // Python 2's long integers
		if err != nil || n < 0 {
			return at.expected("a length")
		}
		count++
		if count <= wire.MaxDims {
			dims, elements = append(dims, n), elements*float64(max(n, 1))
		}
		return nil
	})
	switch {
	case err != nil:
	case count > wire.MaxDims:
		err = refuse("it has %d dimensions, and an array has at most %d", count, wire.MaxDims)
	case elements > wire.MaxBackedElements:
		err = refuse("its shape %v is too large for an array", dims)
	}
	return dims, err
}

func (s *scanner) descr() (elem protocol.Elem, bigEndian bool, err error) {
	if s.take("[") || s.take("{") || s.take("(") {
		return 0, false, unsupported("structured records")
	}
	descr, err := s.quoted()
	if err != nil {
		return 0, false, err
	}
	code := strings.TrimLeft(descr, "<>=|") // the protocol, and so a native order, is little-endian
	for elem = 0; elem.Bytes() > 0; elem++ {
		if slices.Contains(spellings(elem), code) {
			return elem, descr[0] == '>' && elem.Bytes() > 1, nil
		}
	}
	return 0, false, unsupported(describe(code))
}

// spellings returns NumPy's for a type, the usual one first.
func spellings(e protocol.Elem) []string {
	return append([...][]string{{"f4", "f"}, {"f8", "d"}, {"c8", "F"}, {"c16", "D"}, {"i4", "i"}, {"u4", "I"}, {"u1", "B"}}[e], e.String())
}

func unsupported(what string) error {
	return refuse("it holds %s, and an array holds float32, float64, complex64, complex128, int32, uint32 or uint8", what)
}

// describe names a type as a user of NumPy knows it.
func describe(code string) string {
	kind, size := code[:min(len(code), 1)], code[min(len(code), 1):]
	bytes, err := strconv.ParseUint(size, 10, 8)
	if family := map[string]string{"i": "int", "u": "uint", "f": "float", "c": "complex"}[kind]; family != "" && err == nil {
		return family + strconv.FormatUint(8*bytes, 10)
	}
	if name := map[string]string{"b1": "bool", "?": "bool", "e": "float16"}[code]; name != "" {
		return name
	}
	if name := map[string]string{
		"O": "pickled Python objects", "V": "structured records or raw bytes", "S": "strings", "U": "strings", "M": "datetime64", "m": "timedelta64",
	}[kind]; name != "" {
		return name
	}
	return "the type " + strconv.Quote(code[:min(len(code), 24)])
}
