package main

import (
	"slices"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/cmd/gpusrv/internal/top"
	"github.com/gpusrv/gpusrv/cmd/gpusrv/internal/tradeoff"
	"github.com/gpusrv/gpusrv/internal/test/compat"
	"github.com/gpusrv/gpusrv/internal/test/manual"
	"github.com/gpusrv/gpusrv/internal/tools/compare"
	"github.com/gpusrv/gpusrv/internal/tools/doctor"
)

func TestAPI(t *testing.T) {
	compat.Check(t, "gpusrv-flags.txt", manual.Flags(rootCommand))
	compat.Check(t, "gpusrv-json.txt", slices.Concat(
		compat.JSON[compare.Result]("compare"),
		compat.JSON[doctor.Report]("doctor"),
		compat.JSON[client.Limits]("info"),
		compat.JSON[top.Snapshot]("stats"),
		compat.JSON[tradeoff.Result]("tradeoff"),
	))
}
