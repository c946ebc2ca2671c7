package client_test

import (
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

// These are short names for helpers in package check.
const (
	coverVertex     = check.CoverVertex
	placeVertex     = check.PlaceVertex
	textureFragment = check.TextureFragment
	tintFragment    = check.TintFragment
	monoFile        = check.MonoFontFile
	reversing       = check.ReverseKernel
)

var (
	blue         = check.Blue
	committed    = check.Committed
	corners      = check.SquareVertices
	covering     = check.Covering
	goFont       = check.GoFont
	isFrameEvent = check.IsFrameEvent
	kernelOf     = check.KernelOf
	lastCommit   = check.LastCommit
	lime         = check.Lime
	mentions     = check.Mentions
	nearest      = check.Nearest
	newScene     = check.NewScene
	over         = check.RunArgs
	page         = check.OnWhite
	placeInput   = check.PlaceInput
	programOf    = check.ProgramOf
	recorded     = check.Recorded
	red          = check.Red
	refused      = check.Mentions
	replayed     = check.Replayed
	ring         = check.Ring
	sceneWindow  = check.SceneWindow
	seeded       = check.Seeded
	smallTile    = check.SmallRect
	soot         = check.Black
	sootAt       = check.BlackAt
	square       = check.Square
	textureOf    = check.TextureOf
	three        = check.ThreeVertices
	wall         = check.Wall
	white        = check.White
)

func arrayOf[T client.Number](t *testing.T, c *client.Conn, dims client.Dims, data []T) *client.Array[T] {
	t.Helper()
	return check.ArrayOf(t, c, dims, data)
}

func zeroArray[T client.Number](t *testing.T, c *client.Conn, dims ...int) *client.Array[T] {
	t.Helper()
	return check.ZeroArray[T](t, c, dims...)
}

func bufferOf[T byte | uint16 | uint32 | float32](t *testing.T, c *client.Conn, values ...T) *client.Buffer {
	t.Helper()
	return check.BufferOf(t, c, values...)
}

func sameBits[T client.Number](t *testing.T, what string, got, want []T) {
	t.Helper()
	check.SameBits(t, what, got, want)
}

func sameValues[T client.Number](t *testing.T, what string, got, want []T) {
	t.Helper()
	check.SameValues(t, what, got, want)
}

func failureOf[V any](v V, err error) error { return check.ErrorOf(v, err) }

func inAndOut[T client.Number](chunked bool) []client.KernelArg { return check.SrcAndDst[T](chunked) }
