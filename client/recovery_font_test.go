package client_test

import (
	"bytes"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

func TestAFontKeepsItsFallbacksThroughACrash(t *testing.T) {
	r := relayed(t)
	c := r.Conn
	held := func() int64 { return check.Must(c.Stats()).Kinds["font"].LogicalBytes }
	font := check.GoFontWithFiles(t, c, check.BoldFontFile)
	draw := func(cv *client.Canvas) { cv.DrawText("aש", client.TextOptions{Font: font}) }
	want, before := check.OnWhite(c, 40, 20, draw), held()
	check.Equal(t, "the fallback is charged", before > 1<<20, true)
	r.crash()
	check.Equal(t, "the same picture", bytes.Equal(check.OnWhite(c, 40, 20, draw).Pix, want.Pix), true)
	check.Equal(t, "bytes held", held(), before)
	font.Release()
	check.Equal(t, "bytes held after Release", held(), 0)
}
