package main

import (
	"bufio"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/e2e"
	"github.com/gpusrv/gpusrv/internal/tools/demo"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/server"
)

func TestEmbedStartsAnOwnerAndOutlivesIt(t *testing.T) {
	s := gpusrvtest.NewServer(t, server.Options{})
	c := s.Connect(t, client.Options{})
	program := filepath.Join(e2e.Binaries(t), "demo-client")
	check.OK(t, exec.Command(program, "embed", "--socket", s.Socket).Run())
	check.Empty(t, c) // so the owner has gone too

	embedder := exec.Command(program, "embed", "--window", "--hold", "--socket", s.Socket)
	lines := bufio.NewReader(check.Must(embedder.StdoutPipe()))
	e2e.Start(t, embedder)
	check.Equal(t, "the first line", check.Must(lines.ReadString('\n')), demo.Ready+"\n")
	clients := check.Must(c.Stats()).Clients
	check.Equal(t, "clients", len(clients), 2)
	owner := clients[slices.IndexFunc(clients, func(c protocol.ClientStats) bool { return c.PID != embedder.Process.Pid })]
	check.OK(t, syscall.Kill(owner.PID, syscall.SIGTERM))
	check.Equal(t, "the next line", check.Must(lines.ReadString('\n')), demo.OwnerGone+"\n")
	check.OK(t, embedder.Process.Signal(syscall.SIGTERM))
	check.OK(t, embedder.Wait())
	check.Empty(t, c)
}
