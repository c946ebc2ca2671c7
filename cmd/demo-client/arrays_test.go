package main

import (
	"bytes"
	"encoding/binary"
	"os"
	"slices"
	"testing"

	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/server"
)

func TestArrayCommands(t *testing.T) {
	const budget = 1 << 20
	t.Setenv("GPUSRV_SOCKET", gpusrvtest.NewServer(t, server.Options{Budget: budget}).Socket)
	t.Chdir(t.TempDir())
	npy := func(descr, shape string, elements []byte) []byte {
		text := "{'descr': '" + descr + "', 'fortran_order': True, 'shape': " + shape + "}\n"
		return slices.Concat([]byte("\x93NUMPY\x01\x00"), []byte{byte(len(text)), 0}, []byte(text), elements)
	}
	floats := check.Must(binary.Append(nil, binary.LittleEndian, []float32{1.5, -2, 4, -8}))
	for name, data := range map[string][]byte{
		"floats": floats, "empty": nil, "odd": floats[:7], "large": bytes.Repeat([]byte{255}, 8*budget+12),
		"little": npy("<f4", "(2, 2)", floats), "short": npy("<f4", "(5,)", floats), "wide": npy("<i8", "(2,)", floats),
		"big": npy(">i4", "(300000,)", bytes.Repeat([]byte{0, 1, 0, 0}, 300000)),
	} {
		check.OK(t, os.WriteFile(name, data, 0o600))
	}
	for _, test := range []struct {
		args string
		code int
		says string
	}{
		{"transpose --dims 7,13,3", 0, "[7 13 3] of complex128 flipped along axis 1 and transposed to [13 7 3] in "},
		{"transpose --dims 1,31 --type float32", 0, "all 31 elements are correct"},
		{"transpose --dims 2,3,5,7 --type float64 --axes 3,0,2,1", 0, "to [7 2 5 3]"},
		{"transpose --dims 101 --type complex64", 0, "along axis 0"},
		{"transpose --dims 3,0,2 --type int32", 0, "all 0 elements"},
		{"transpose --dims 16,16 --type uint32", 0, "for an array of 1.0 KiB: "},
		{"transpose --dims 37,53,3 --type uint8", 0, "all 5883 elements"},
		{"transpose --dims 1000,1000", 1, "over the limit"},
		{"transpose --dims 1,2,3,4,5", 2, "one to four"},
		{"transpose --dims=-1,2", 2, "negative"},
		{"transpose --dims 2,2 --axes 0,0", 2, "from 0 to 1 once"},
		{"transpose --type int64", 2, "not one of float32, "},
		{"stream floats", 0, "sum -4.5\n4 elements of float32"},
		{"stream floats --type complex64", 0, "sum 5.5-10i\n"},
		{"stream empty", 0, "sum 0\n0 elements"},
		{"stream large --type uint32", 0, "sum 9007212137545725\n"},
		{"stream little", 0, "sum -4.5\n"},
		{"stream big", 0, "sum 19660800000\n300000 elements of int32"},
		{"stream little --type int32", 1, "of float32, not of int32"},
		{"stream short", 1, "truncated"},
		{"stream wide", 1, "holds int64"},
		{"stream odd", 1, "7 bytes are not a multiple of the 4"},
		{"stream .", 1, "not a regular file"},
		{"stream missing", 1, "no such file"},
	} {
		expect(t, test.args, test.code, test.says)
	}
}
