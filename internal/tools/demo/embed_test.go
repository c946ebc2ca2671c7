package demo

import (
	"context"
	"image/color"
	"testing"

	"github.com/gpusrv/gpusrv/gpusrvtest"
)

func TestEmbedShowsTheCardUntilItsOwnerQuits(t *testing.T) {
	lines, ended := make(chan string, 1), make(chan error, 1)
	out := writerFunc(func(line string) { lines <- line })
	ctx, quit := context.WithCancel(t.Context())
	defer quit()
	owner, c := gpusrvtest.Connect(t), gpusrvtest.Connect(t)
	go func() { ended <- Publish(ctx, owner, out) }()
	var token string
	select {
	case token = <-lines:
	case err := <-ended:
		t.Fatal(err)
	}
	embed, err := NewEmbed(c, token, out)
	must(t, err)
	cardShows := func() bool { return color.GrayModel.Convert(firstFrame(t, c, embed).At(46, 340)).(color.Gray).Y < 100 }
	if !cardShows() {
		t.Error("the card does not show")
	}
	quit()
	must(t, <-ended)
	must(t, owner.Close())
	if line := <-lines; line != OwnerGone+"\n" || cardShows() {
		t.Errorf("after the owner quit, the embedder printed %q, and shows the card: %v", line, cardShows())
	}
}
