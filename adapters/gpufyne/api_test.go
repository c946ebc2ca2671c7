package gpufyne_test

import (
	"testing"

	"github.com/gpusrv/gpusrv/internal/compat"
)

func TestAPI(t *testing.T) { compat.Check(t, "gpufyne.txt", compat.Exports(t, ".")) }
