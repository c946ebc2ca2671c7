package render_test

import (
	"testing"

	"github.com/gpusrv/gpusrv/internal/test/leak"
)

func TestMain(m *testing.M) { leak.Main(m) }
