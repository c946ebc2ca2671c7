package main

import (
	"testing"

	"github.com/gpusrv/gpusrv/internal/compat"
	"github.com/gpusrv/gpusrv/internal/manual"
)

func TestAPI(t *testing.T) {
	compat.Check(t, "demo-client-flags.txt", manual.Flags(rootCommand))
}
