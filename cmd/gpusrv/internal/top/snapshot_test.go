package top

import (
	"encoding/json"
	"image"
	"image/color"
	"strings"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/tools/report"
	"github.com/gpusrv/gpusrv/server"
)

func TestHostileTextStaysTextInEachOutput(t *testing.T) {
	srv := gpusrvtest.NewServer(t, server.Options{})
	for _, name := range hostileNames() {
		hold(t, srv.Connect(t, client.Options{Name: name}), 8, name)
	}
	hold(t, srv.Connect(t, client.Options{Private: true}), 8, "a secret")
	s := check.Must(Take(t.Context(), dialer(srv), Request{Period: 20 * time.Millisecond, Steps: 4, App: "all"}))
	check.Equal(t, "samples", len(s.History), 5)

	var brief, text, asJSON, page strings.Builder
	check.OK(t, s.WriteBrief(&brief))
	check.OK(t, s.WriteText(&text))
	check.OK(t, report.WriteJSON(&asJSON, s))
	check.OK(t, s.Page().WriteHTML(&page))
	for _, out := range []string{brief.String(), text.String(), asJSON.String(), page.String()} {
		checkInert(t, out)
		check.Equal(t, "a name shows", strings.Contains(out, `gnp\u202e.exe`), true)
		check.Equal(t, "a private label shows", strings.Contains(out, "a secret"), false)
	}
	for _, part := range []string{"<script", "href", "src=", "http", "NaN", "ZgotmplZ"} {
		check.Equal(t, "the page has "+part, strings.Contains(page.String(), part), false)
	}
	check.Equal(t, "the page states its period", strings.Contains(page.String(), "5 samples over "), true)

	var parsed Snapshot
	check.OK(t, json.Unmarshal([]byte(asJSON.String()), &parsed))
	labels := make(map[string]string)
	for _, app := range parsed.Clients {
		labels[app.Name] = app.Resources.Resources[0].Label
	}
	for _, name := range hostileNames() {
		check.Equal(t, "a label, through JSON", labels[name], name)
	}
}

func TestAnAppsResourcesAreListedWhole(t *testing.T) {
	const many = 1100 // more than a page
	srv := gpusrvtest.NewServer(t, server.Options{})
	c, pixel := srv.Connect(t, client.Options{Name: "hoarder"}), image.NewRGBA(image.Rect(0, 0, 1, 1))
	for i := range many {
		pixel.Set(0, 0, color.Gray{Y: uint8(i)})
		t.Cleanup(check.Texture(c, pixel).Release)
	}
	check.OK(t, c.Sync())
	hold(t, srv.Connect(t, client.Options{Name: "other"}), 8, "")
	s := check.Must(Take(t.Context(), dialer(srv), Request{App: "hoarder"}))
	check.Equal(t, "resources", len(s.Clients[0].Resources.Resources), many)
	check.Equal(t, "another app's", s.Clients[1].Resources, nil)
	check.Equal(t, "a rate from one sample", s.Clients[0].FrameRate, nil)

	_, err := Take(t.Context(), dialer(srv), Request{App: "nobody"})
	check.Equal(t, "the error", err.Error(), `no app has the PID or name "nobody"`)
}
