package main

import (
	"testing"

	"github.com/gpusrv/gpusrv/internal/test/compat"
	"github.com/gpusrv/gpusrv/internal/test/manual"
)

func TestAPI(t *testing.T) {
	compat.Check(t, "demo-client-flags.txt", manual.Flags(rootCommand))
}
