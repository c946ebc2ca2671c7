package compiler_test

import (
	"os"
	"testing"

	"go.uber.org/goleak"

	"github.com/gpusrv/gpusrv/internal/test/check"
)

// TestMain gives the tests an empty cache.
func TestMain(m *testing.M) {
	cache := check.Must(os.MkdirTemp("", "gpusrv-test-cache"))
	if err := os.Setenv("XDG_CACHE_HOME", cache); err != nil {
		panic(err)
	}
	goleak.VerifyTestMain(m, goleak.Cleanup(func(code int) {
		_ = os.RemoveAll(cache)
		os.Exit(code)
	}))
}
