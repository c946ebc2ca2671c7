package gpuplot_test

import (
	"testing"

	"github.com/gpusrv/gpusrv/internal/compat"
)

func TestAPI(t *testing.T) { compat.Check(t, "gpuplot.txt", compat.Exports(t, ".")) }
