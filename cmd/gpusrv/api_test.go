package main

import (
	"slices"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/compare"
	"github.com/gpusrv/gpusrv/internal/compat"
	"github.com/gpusrv/gpusrv/internal/doctor"
	"github.com/gpusrv/gpusrv/internal/manual"
	"github.com/gpusrv/gpusrv/internal/top"
	"github.com/gpusrv/gpusrv/internal/tradeoff"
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
