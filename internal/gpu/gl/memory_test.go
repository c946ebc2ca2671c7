package gl

import "testing"

func TestIntegratedGPUsAreToldFromCards(t *testing.T) {
	for _, tc := range []struct {
		renderer          string
		dedicated, shared int64 // MiB
		want              bool
	}{
		{"AMD Radeon Graphics (renoir, LLVM 15.0.6, DRM 3.49, 6.1.0)", 512, 7680, true},
		{"AMD Radeon 780M (radeonsi, phoenix, LLVM 19.1.7, DRM 3.61)", 4096, 13900, true},
		{"AMD Custom GPU 0405 (vangogh, LLVM 15.0.7, DRM 3.54)", 1024, 8192, true},
		{"AMD Radeon Graphics (radeonsi, gfx1399)", 512, 16000, true},
		{"Mesa Intel(R) Xe Graphics (TGL GT2)", 0, 15700, true},
		{"AMD Radeon RX 550 Series (polaris12, LLVM 15.0.6)", 2048, 16000, false},
		{"Mesa Intel(R) Arc(tm) A770 Graphics (DG2)", 16288, 32000, false},
		{"NVIDIA H100 80GB HBM3/PCIe/SSE2", 81559, 0, false},
	} {
		if got := isIntegrated(tc.renderer, tc.dedicated<<20, tc.shared<<20); got != tc.want {
			t.Errorf("%s: got %v", tc.renderer, got)
		}
	}
}
