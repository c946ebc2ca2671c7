// Stock prints an app's preferences and documents as Fyne's own app package sees them, and adds one of each.
package main

import (
	"fmt"
	"log"
	"os"

	"fyne.io/fyne/v2/app"
)

func main() {
	a := app.NewWithID(os.Args[1])
	p := a.Preferences()
	fmt.Println(p.Bool("bool"), p.Int("int"), p.Float("float"), p.String("string"),
		p.BoolList("bools"), p.IntList("ints"), p.FloatList("floats"), p.StringList("strings"), a.Storage().List())

	w, err := a.Storage().Create("theirs")
	if err != nil {
		log.Fatal(err)
	}
	w.Close()
	p.SetIntList("theirs", []int{7, 8})
}
