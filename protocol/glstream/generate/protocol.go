package main

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/gpusrv/gpusrv/protocol/glstream"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// protocolHeader returns the constants, records and messages of packages glstream and wire, for C.
func protocolHeader(fingerprint string) string {
	var o output
	o.line("#pragma once\n\n#include <stdint.h>\n\nenum {")
	constants := map[string]int{
		"StatusOffset": glstream.StatusOffset, "RingOffset": glstream.RingOffset, "SegmentBytes": glstream.SegmentBytes,
		"Segments": glstream.Segments, "RingBytes": glstream.RingBytes, "StagingBytes": glstream.StagingBytes, "DataBytes": glstream.DataBytes,

		"Attributes": glstream.Attributes, "AttributeStride": glstream.AttributeStride, "TextureUnits": glstream.TextureUnits,
		"BlockBindings": glstream.BlockBindings, "FeedbackBuffers": glstream.FeedbackBuffers, "DrawBuffers": glstream.DrawBuffers,

		"Buffer": int(glstream.Buffer), "Texture": int(glstream.Texture), "Renderbuffer": int(glstream.Renderbuffer), "Sampler": int(glstream.Sampler),
		"Program": int(glstream.Program), "Sync": int(glstream.Sync), "Framebuffer": int(glstream.Framebuffer), "VertexArray": int(glstream.VertexArray),
		"Query": int(glstream.Query), "Feedback": int(glstream.Feedback), "Kinds": int(glstream.Kinds),

		"ProgramName": glstream.ProgramName, "NameClasses": glstream.NameClasses,
		"UniformEntry": glstream.UniformEntry, "AttributeEntry": glstream.AttributeEntry, "BlockEntry": glstream.BlockEntry,

		"MaxName": wire.MaxName, "MaxShaderBytes": wire.MaxShaderBytes, "MaxBufferBytes": wire.MaxBufferBytes, "MaxDrawVertices": wire.MaxDrawVertices,
		"CauseUnknown": int(wire.CauseUnknown), "CauseGuilty": int(wire.CauseGuilty),
		"OpDone": int(wire.OpFor[wire.Done]()), "OpWelcome": int(wire.OpFor[wire.Welcome]()),
	}
	for _, name := range slices.Sorted(maps.Keys(constants)) {
		o.line("\t%s = %d,", macro(name), constants[name])
	}
	o.line("};")
	for _, record := range []reflect.Type{
		reflect.TypeFor[glstream.Status](), reflect.TypeFor[glstream.ProgramHead](), reflect.TypeFor[glstream.ProgramEntry](), reflect.TypeFor[glstream.Rows](),
	} {
		declareRecord(&o, record)
	}

	o.line("\n// Each message is its op, its msgpack body and the body's length. In a body, 0xc1 and then 'u' or 's' stand for a number or a string.")
	span := wire.Span{Offset: anyNumber, Length: anyNumber}
	declareMessage(&o, &wire.Hello{Version: wire.Version, Name: anyString, CloseReason: wire.Span{Length: glstream.StatusOffset}})
	declareMessage(&o, &wire.Ack{})
	declareMessage(&o, &wire.OpenGL{Table: fingerprint})
	declareMessage(&o, &wire.RunGL{Commands: span})
	declareMessage(&o, &wire.AttachGL{Memory: anyNumber})
	return o.String()
}

func declareRecord(o *output, record reflect.Type) {
	o.line("\nstruct gs_%s {", snake(record.Name()))
	for field := range record.Fields() {
		switch name := snake(field.Name); field.Type.Kind() {
		case reflect.Array:
			o.line("\tchar %s[%d];", name, field.Type.Len())
		case reflect.Struct:
			o.line("\t_Atomic uint32_t %s;", name)
		default:
			o.line("\tuint32_t %s;", name)
		}
	}
	o.line("};")
}

// These stand for the fields that the library fills in.
const (
	anyNumber = 0x4e4e4e4e
	anyString = "S"
)

func declareMessage(o *output, m wire.Message) {
	const headerBytes = 16
	var encoded wire.Encoder
	encoded.Encode(m, 0, 0)
	body := strings.NewReplacer("\xceNNNN", "\xc1u", "\xa1"+anyString, "\xc1s").Replace(encoded.String()[headerBytes:])
	var literal strings.Builder
	for _, c := range []byte(body) {
		if c >= '0' && c <= '9' || c >= 'a' && c <= 'z' {
			literal.WriteByte(c)
		} else {
			fmt.Fprintf(&literal, `\%03o`, c)
		}
	}
	o.line(`#define %s %d, "%s", %d`, macro(reflect.TypeOf(m).Elem().Name()), wire.OpOf(m), literal.String(), len(body))
}
