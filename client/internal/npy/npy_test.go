package npy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/gpusrv/gpusrv/protocol"
)

func file(version byte, text string) string {
	length := binary.LittleEndian.AppendUint32(nil, uint32(len(text)))
	return magic + string([]byte{version, 0}) + string(length[:2*min(version, 2)]) + text
}

func fileOf(descr, shape string) string {
	return file(1, "{'descr': "+descr+", 'fortran_order': False, 'shape': "+shape+", }\n")
}

func TestHeadersOfManyWriters(t *testing.T) {
	for text, want := range map[string]Header{
		"{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }   \n": {Dims: []int{2, 3}},
		`{"shape":(7,),"fortran_order":True,"descr":">c16"}`:               {Elem: protocol.ElemComplex128, Dims: []int{7}, Fortran: true, BigEndian: true},
		"{u'descr': u'=i4', u'fortran_order': False, u'shape': (3L, 4L)}":  {Elem: protocol.ElemInt32, Dims: []int{3, 4}},
		"{'descr': '|u1', 'fortran_order': False, 'shape': (), }\x00\x00":  {Elem: protocol.ElemUint8, Dims: []int{}},
		"{'descr':'>u1','fortran_order':false,'shape':[0, 5,]}":            {Elem: protocol.ElemUint8, Dims: []int{0, 5}},
		" { 'descr' : 'd' ,\n'fortran_order' : True , 'shape' : ( 5 ) }":   {Elem: protocol.ElemFloat64, Dims: []int{5}, Fortran: true},
		"{'descr': 'uint32', 'fortran_order': False, 'shape': (1,2,3,4)}":  {Elem: protocol.ElemUint32, Dims: []int{1, 2, 3, 4}},
	} {
		for version := byte(1); version <= 3; version++ {
			r := strings.NewReader(file(version, text) + "data")
			want.Offset = r.Size() - 4
			if got, err := Read(r); err != nil || !reflect.DeepEqual(got, want) || r.Len() != 4 {
				t.Errorf("version %d of %q: got %+v and %v, with %d bytes left", version, text, got, err, r.Len())
			}
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	refusals := map[string]string{
		fileOf("'<i8'", "(1,)"):                        "holds int64",
		fileOf("'<f2'", "(1,)"):                        "holds float16",
		fileOf("'|b1'", "(1,)"):                        "holds bool",
		fileOf("'|O'", "(1,)"):                         "pickled",
		fileOf("'<U5'", "(1,)"):                        "strings",
		fileOf("''", "(1,)"):                           `the type ""`,
		fileOf("[('x', '<f4'), ('y', '<f4')]", "(1,)"): "structured",
		fileOf("'<f4'", "(1, 1, 1, 1, 1)"):             "5 dimensions",
		fileOf("'<f4'", "(4294967296, 4294967296)"):    "too large",
		fileOf("'<f4'", "(-1,)"):                       "a length is expected",
		fileOf("'<f4'", "(99999999999999999999,)"):     "a length is expected",
		fileOf("'<f4'", "(1 2)"):                       "a comma",
		file(1, "{'descr': '<f4', 'shape': ()}"):       `no "fortran_order"`,
		file(1, "{'colour': 1}"):                       `unknown key "colour"`,
		file(1, "{'fortran_order': Maybe}"):            "True or False",
		file(1, "{'descr"):                             "closing quote",
		file(4, "{}"):                                  "version 4.0",
		magic + "\x02\x00\xff\xff\xff\xff":             "claims 4294967295 bytes",
		"PK\x03\x04\x14\x00":                           ".npz",
		"\x80\x04\x95\x00\x00\x00":                     "pickle",
		"1,2,3\n4,5,6\n":                               "not a .npy file",
		"":                                             "empty",
	}
	whole := fileOf("'<f4'", "(1,)")
	for n := 1; n < len(whole); n++ {
		refusals[whole[:n]] = "truncated"
	}
	for data, want := range refusals {
		if _, err := Read(strings.NewReader(data)); !errors.Is(err, protocol.CodeFile) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", data, err, want)
		}
	}
}

func TestEncodeAsNumPyDoes(t *testing.T) {
	const text = "{'descr': '>f8', 'fortran_order': True, 'shape': (3,), }"
	want := file(1, text+strings.Repeat(" ", 117-len(text))+"\n")
	if got := Encode(Header{Elem: protocol.ElemFloat64, Dims: []int{3}, Fortran: true, BigEndian: true}); string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(fileOf("'>c8'", "(2, 3L)")))
	f.Fuzz(func(t *testing.T, data []byte) {
		h, err := Read(bytes.NewReader(data))
		if err != nil {
			return
		}
		again, err := Read(bytes.NewReader(Encode(h)))
		again.Offset = h.Offset
		if err != nil || !reflect.DeepEqual(again, h) {
			t.Errorf("%+v became %+v and %v", h, again, err)
		}
	})
}

func TestTransposerSurvivesAFileThatShrinks(t *testing.T) {
	f, err := os.Create(filepath.Join(t.TempDir(), "a"))
	err = errors.Join(err, f.Truncate(1<<20))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	transposer, err := NewTransposer(f, Header{Dims: []int{512, 512}})
	err = errors.Join(err, f.Truncate(100))
	if err != nil {
		t.Fatal(err)
	}
	defer transposer.Close()
	if err := transposer.Next(make([]byte, 4096)); !errors.Is(err, protocol.CodeFile) {
		t.Errorf("got %v", err)
	}
}
