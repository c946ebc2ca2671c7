package gltf

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

// documentBuilder is a file in the making. Each of its views has a buffer of its own.
type documentBuilder struct{ buffers, views, accessors []string }

func pack[T int8 | uint8 | int16 | uint16 | uint32 | float32](values ...T) []byte {
	return check.Must(binary.Append(nil, binary.LittleEndian, values))
}

func dataURI(data []byte) string {
	return "data:application/octet-stream;base64," + base64.StdEncoding.EncodeToString(data)
}

func (d *documentBuilder) view(data []byte, stride int) int {
	d.views = append(d.views, fmt.Sprintf(`{"buffer":%d,"byteLength":%d,"byteStride":%d}`, len(d.buffers), len(data), stride))
	d.buffers = append(d.buffers, fmt.Sprintf(`{"uri":%q,"byteLength":%d}`, dataURI(data), len(data)))
	return len(d.views) - 1
}

// accessor adds one of data, or with no view if that is nil. Accessors count from 0.
func (d *documentBuilder) accessor(kind string, c component, count int, data []byte, more ...string) *documentBuilder {
	if data != nil {
		more = append(more, fmt.Sprintf(`"bufferView":%d`, d.view(data, 0)))
	}
	more = append(more, fmt.Sprintf(`"type":%q,"componentType":%d,"count":%d`, kind, c, count))
	d.accessors = append(d.accessors, "{"+strings.Join(more, ",")+"}")
	return d
}

func (d *documentBuilder) json(rest string) string {
	return fmt.Sprintf(`{"asset":{"version":"2.0"},"buffers":[%s],"bufferViews":[%s],"accessors":[%s],%s}`,
		strings.Join(d.buffers, ","), strings.Join(d.views, ","), strings.Join(d.accessors, ","), rest)
}

func corners() []byte { return pack[float32](0, 0, 0, 1, 0, 0, 0, 1, 0) }

// triangle has corners as accessor 0.
func triangle() *documentBuilder { return new(documentBuilder).accessor("VEC3", float, 3, corners()) }

// meshOf is a list of one mesh of one primitive, with accessor 0 as its positions.
func meshOf(attributes, rest string) string {
	return `"meshes":[{"primitives":[{"attributes":{"POSITION":0` + attributes + `}` + rest + `}]}]`
}

func glb(text string, bin []byte) string {
	for len(text)%4 != 0 {
		text += " "
	}
	chunks := bytes.Join([][]byte{pack(uint32(len(text))), []byte("JSON" + text), pack(uint32(len(bin))), []byte("BIN\x00"), bin}, nil)
	return "glTF" + string(pack(2, uint32(12+len(chunks)))) + string(chunks)
}

func fileOf(text string) fstest.MapFS { return fstest.MapFS{"model": {Data: []byte(text)}} }

func mustRead(t *testing.T, text string) *content {
	t.Helper()
	all, err := read(fileOf(text), "model")
	check.OK(t, err)
	return all
}

// placed returns where each part's vertices are in the scene, in the order that they are drawn.
func placed(all *content) (points []client.Vec3) {
	for _, p := range all.parts {
		g := all.geometries[p.geometry]
		for i := range g.drawn() {
			if g.indices != nil {
				i = int(g.indices[i])
			}
			points = append(points, p.matrix.Apply(g.vertices[i].Pos))
		}
	}
	return points
}

func near(t *testing.T, what string, got []client.Vec3, want ...float32) {
	t.Helper()
	same := 3*len(got) == len(want)
	for i := 0; same && i < len(got); i++ {
		same = got[i].Sub(client.V3(want[3*i], want[3*i+1], want[3*i+2])).Len() < 1e-4
	}
	if !same {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func checkErrorContains(t *testing.T, what string, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%s: got the error %v, want one with %q", what, err, want)
	}
}
