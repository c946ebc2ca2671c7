package main

import (
	"testing"

	"github.com/gpusrv/gpusrv/internal/manual"
)

func TestManPages(t *testing.T) { manual.WriteManPages(t, rootCommand) }
