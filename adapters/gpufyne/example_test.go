package gpufyne_test

import (
	"context"
	"log"

	"fyne.io/fyne/v2/widget"

	"github.com/gpusrv/gpusrv/adapters/gpufyne"
	"github.com/gpusrv/gpusrv/client"
)

func ExampleNew() {
	a := gpufyne.New()
	w := a.NewWindow("Hello")
	w.SetContent(widget.NewButton("Quit", a.Quit))
	w.ShowAndRun()
}

// An app whose pictures no other may find out about.
func ExampleNewWithConn() {
	conn, err := client.Dial(context.Background(), client.Options{Name: "vault", Private: true})
	if err != nil {
		log.Fatal(err)
	}
	defer conn.Close()
	w := gpufyne.NewWithConn("org.example.vault", conn).NewWindow("Vault")
	w.SetContent(widget.NewPasswordEntry())
	w.ShowAndRun()
}
