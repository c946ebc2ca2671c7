package metrics

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil/promlint"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/gpu/fault"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/server"
)

// scrape returns the metrics, which Prometheus's own parser and linter have passed.
func scrape(t *testing.T, source Source) string {
	t.Helper()
	w := httptest.NewRecorder()
	handler(source).ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	text := w.Body.String()
	if problems, err := promlint.New(strings.NewReader(text)).Lint(); w.Code != http.StatusOK || err != nil || len(problems) > 0 {
		t.Fatalf("status %d, %v, %v in\n%s", w.Code, err, problems, text)
	}
	return text
}

func matches(text, line string) int {
	return len(regexp.MustCompile("(?m)^"+line+"$").FindAllString(text, -1))
}

func await(t *testing.T, source Source, line string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); matches(scrape(t, source), line) == 0; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("no %s in\n%s", line, scrape(t, source))
		}
	}
}

func newServer(t *testing.T, opts server.Options) *server.Server {
	opts.Logger = slog.New(slog.NewTextHandler(t.Output(), nil))
	srv := check.Must(server.New(opts))
	t.Cleanup(func() { check.OK(t, srv.Close()) })
	return srv
}

// app connects, and holds 1 MiB.
func app(t *testing.T, srv *server.Server, opts client.Options) *client.Conn {
	c := check.Must(client.NewConn(t.Context(), check.Must(srv.Connect()), opts))
	t.Cleanup(func() { _ = c.Close() })
	t.Cleanup(check.Texture(c, check.Noise(1, 512, 512)).Release)
	check.OK(t, c.Sync())
	return c
}

func TestEachAppHasItsSeriesWhileItIsThere(t *testing.T) {
	srv := newServer(t, server.Options{})
	check.Equal(t, "no apps", matches(scrape(t, srv.Stats), "gpusrv_apps 0"), 1)
	twin := app(t, srv, client.Options{Name: "twin"})
	app(t, srv, client.Options{Name: "twin"})
	app(t, srv, client.Options{Name: "secret", Private: true})
	share := fmt.Sprintf(`gpusrv_app_share_bytes\{id="\d+",name="twin",pid="%d"\} `, os.Getpid())
	text := scrape(t, srv.Stats)
	for line, want := range map[string]int{
		"gpusrv_up 1": 1, "gpusrv_apps 3": 1, "gpusrv_dedup_hits_total 1": 1, share + "524288": 2, `gpusrv_app_frames_total.*`: 2,
		`gpusrv_memory_bytes\{kind="texture",place="device"\} 2.097152e\+06`: 1,
		`.*secret.*`: 0, `.*name="".*`: 3, `gpusrv_app_\w+_bytes\{id="\d+",name="",pid=""\} 1.048576e\+06`: 3,
	} {
		check.Equal(t, "lines like "+line, matches(text, line), want)
	}
	check.OK(t, twin.Close())
	await(t, srv.Stats, "gpusrv_apps 2")
	check.Equal(t, "twins", matches(scrape(t, srv.Stats), share+".*"), 1)
}

func TestHostileNamesStayText(t *testing.T) {
	text := scrape(t, func(context.Context) (*protocol.Stats, error) {
		return &protocol.Stats{Clients: []protocol.ClientStats{{ID: 1, Name: "\"} 1\ngpusrv_up 7\n\\"}, {ID: 2, Name: "\xff\x1b[2J\u202e"}}}, nil
	})
	check.Equal(t, "forged lines", matches(text, "gpusrv_up 7"), 0)
	check.Equal(t, "the escaped name", strings.Contains(text, `name="`+"\ufffd"+`\\x1b[2J\\u202e"`), true)
}

func TestAServerThatCannotBeSampledIsDown(t *testing.T) {
	text := scrape(t, func(context.Context) (*protocol.Stats, error) { return nil, errors.New("stuck") })
	check.Equal(t, "down", matches(text, "gpusrv_up 0"), 1)
	check.Equal(t, "series", matches(text, "gpusrv_.*"), 1)
}

func TestMetricsOutlastTheContext(t *testing.T) {
	var faults fault.Injector
	srv := newServer(t, server.Options{Device: "software", Wrap: &faults})
	c := app(t, srv, client.Options{})
	faults.Lose()
	check.Is(t, c.Finish(), client.ErrClosed)
	await(t, srv.Stats, "gpusrv_apps 0")
	app(t, srv, client.Options{})
	await(t, srv.Stats, "gpusrv_apps 1")
}
