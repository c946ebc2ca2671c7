package wire

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/gpusrv/gpusrv/internal/test/manual"
)

func TestReference(t *testing.T) {
	name := func(m Message) string { return "`" + reflect.TypeOf(m).Elem().Name() + "`" }
	var table strings.Builder
	table.WriteString("\n| op | request | descriptors | reply |\n| --- | --- | --- | --- |\n")
	for _, r := range Requests() {
		reply := ""
		if _, asSync := r.Reply.(*Sync); asSync {
			reply = "as `Sync`"
		} else if r.Reply != nil {
			reply = name(r.Reply)
		}
		fmt.Fprintf(&table, "| %d | %s | %s | %s |\n", OpOf(r.Body), name(r.Body), r.Files, reply)
	}
	manual.CheckSection(t, "../../docs/protocol.md", "Requests", table.String())
}

// A released program must be able to read the error that tells its user to rebuild it.
func TestHelloAndErrorsKeepTheirBytes(t *testing.T) {
	var out Encoder
	out.Encode(&Hello{Version: 1}, 1, 1)
	out.Encode(AsError(Errorf("unsupported", "x"), 0), 0, 0)
	const want = "\x24\x00\x00\x00\x01\x00\x01\x00\x01\x00\x00\x00\x00\x00\x00\x00\x82\xa7version\x01\xa8farewell\x82\xa6offset\x00\xa6length\x00" +
		"\x1c\x00\x00\x00\x01\x80\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x82\xa4code\xabunsupported\xa7message\xa1x"
	if got := out.String(); got != want {
		t.Errorf("got %q", got)
	}
}
