package compare

import (
	"context"
	"os"

	"github.com/gpusrv/gpusrv/internal/tools/demo"
)

// prepare chooses the built-in apps' assets, describes them in w, and writes
// each app's workload.
func (c *comparison) prepare(ctx context.Context, w *Workload) error {
	// This much is known without reading a file, and bounds the sums below.
	if err := checkFits(c.Apps, max(c.Unique, contextBytes)); err != nil {
		return err
	}
	c.Progress("reading assets", 0, 0)
	assets, origin, err := c.chooseAssets(ctx)
	if err != nil {
		return err
	}
	// A quarter more is for the slack in atlases and for decoding.
	c.appBytes = contextBytes + (decodedBytes(assets)+c.Unique)*5/4
	if err := checkFits(c.Apps, c.appBytes); err != nil {
		return err
	}
	assets, err = c.keepReadable(ctx, assets, origin)
	if err != nil {
		return err
	}
	w.Assets, w.AssetFiles, w.AssetBytes = origin, len(assets), decodedBytes(assets)
	w.UniqueBytes, w.Disjoint = demo.UniqueBytes(c.Unique), c.Disjoint

	model := c.dir.NewPath(".glb")
	if err := writeModel(model, 0); err != nil {
		return err
	}
	loads := make([]demo.Workload, c.Apps)
	for i := range loads {
		loads[i] = demo.Workload{App: i, Unique: c.Unique, Model: model, Assets: paths(assets)}
	}
	if c.Disjoint {
		if err := c.makeDisjoint(ctx, loads); err != nil {
			return err
		}
	}
	for _, load := range loads {
		path := c.dir.NewPath(".workload")
		if err := load.Save(path); err != nil {
			return err
		}
		c.workloads = append(c.workloads, path)
	}
	return nil
}

// chooseAssets returns the assets, and a description of where they come from.
func (c *comparison) chooseAssets(ctx context.Context) ([]asset, string, error) {
	if c.Assets != "" {
		assets, err := folderAssets(ctx, c.Assets, c.Warn)
		return assets, c.Assets, err
	}
	if theme, assets := sampleTheme(iconDirs(), sampleBytes); assets != nil {
		return assets, "a sample of the icon theme " + theme, nil
	}
	dir := c.dir.NewPath(".assets")
	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, "", err
	}
	assets, err := generateAssets(dir, sampleBytes)
	return assets, "generated icons", err
}
