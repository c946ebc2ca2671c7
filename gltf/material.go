package gltf

import (
	"cmp"
	"fmt"
	"image/color"
	"math"

	"github.com/gpusrv/gpusrv/client"
)

const mapCount = 5

// pendingMaterial is a material whose textures are not loaded yet.
type pendingMaterial struct {
	client.Material
	images [mapCount]int // the index of each map's image, or none
	uvSets [2]natural    // the TEXCOORD attributes that go in a vertex
}

func (l *pendingMaterial) maps() [mapCount]*client.Map {
	return [...]*client.Map{&l.ColorMap, &l.MetallicRoughnessMap, &l.NormalMap, &l.OcclusionMap, &l.EmissiveMap}
}

// textures returns the material's texture references in the order of maps, and then the diffuse texture.
func (m *material) textures() [mapCount + 1]*textureInfo {
	uses := [mapCount + 1]*textureInfo{m.PBR.BaseColorTexture, m.PBR.MetallicRoughnessTexture, m.NormalTexture, m.OcclusionTexture, m.EmissiveTexture}
	if m.Extensions.Glossy != nil {
		uses[mapCount] = m.Extensions.Glossy.DiffuseTexture
	}
	return uses
}

func (l pendingMaterial) with(textures []*client.Texture) client.Material {
	for i, m := range l.maps() {
		if l.images[i] != none {
			m.Texture = textures[l.images[i]]
		}
	}
	return l.Material
}

// materialFor returns the index of a primitive's material.
func (r *reader) materialFor(p *primitive) (int, error) {
	key := or(p.Material, none)
	if index, done := r.materialOf[key]; done {
		return index, nil
	}
	var m material
	if key != none {
		m = r.Materials[key]
	}
	l, err := r.readMaterial(m)
	if err != nil {
		return none, fmt.Errorf("material %d: %w", key, err)
	}
	r.materialOf[key], r.pendingMaterials = len(r.pendingMaterials), append(r.pendingMaterials, l)
	return r.materialOf[key], nil
}

func (r *reader) readMaterial(m material) (pendingMaterial, error) {
	pbr := &m.PBR
	if g := m.Extensions.Glossy; g != nil && pbr.BaseColorFactor == nil && pbr.BaseColorTexture == nil { // The material has no metallic-roughness fallback.
		pbr.BaseColorFactor, pbr.BaseColorTexture = g.DiffuseFactor, g.DiffuseTexture
		pbr.MetallicFactor, pbr.RoughnessFactor = new(float32(0)), new(1-or(g.GlossinessFactor, 1))
	}
	base, emissive := [4]float32{1, 1, 1, 1}, [3]float32{}
	if err := cmp.Or(fill(base[:], "baseColorFactor", pbr.BaseColorFactor), fill(emissive[:], "emissiveFactor", m.EmissiveFactor)); err != nil {
		return pendingMaterial{}, err
	}
	l := pendingMaterial{Material: client.Material{
		Color:    color.NRGBA64{R: linearToSRGB(base[0]), G: linearToSRGB(base[1]), B: linearToSRGB(base[2]), A: channel(base[3])},
		Metallic: min(max(or(pbr.MetallicFactor, 1), 0), 1), Roughness: min(max(or(pbr.RoughnessFactor, 1), 0), 1),
		Emissive:    client.V3(emissive[0], emissive[1], emissive[2]).Mul(or(m.Extensions.Emissive.EmissiveStrength, 1)),
		DoubleSided: m.DoubleSided, Unlit: m.Extensions.Unlit != nil,
	}}
	switch m.AlphaMode {
	case "", "OPAQUE":
	case "MASK":
		l.Alpha, l.AlphaCutoff = client.AlphaMask, or(m.AlphaCutoff, 0.5)
	case "BLEND":
		l.Alpha = client.AlphaBlend
	default:
		return pendingMaterial{}, fmt.Errorf("there is no alphaMode %q", m.AlphaMode)
	}
	// The client treats a strength of 0 as 1, so a map that has no effect is left out.
	if m.NormalTexture != nil {
		l.NormalScale = or(m.NormalTexture.Scale, 1)
		if l.NormalScale == 0 {
			m.NormalTexture = nil
		}
	}
	if m.OcclusionTexture != nil {
		l.OcclusionStrength = or(m.OcclusionTexture.Strength, 1)
		if l.OcclusionStrength == 0 {
			m.OcclusionTexture = nil
		}
	}
	uses := m.textures()
	err := r.readMaps(&l, uses[:mapCount])
	return l, err
}

// linearToSRGB converts a channel from linear light to 16-bit sRGB.
func linearToSRGB(linear float32) uint16 {
	if linear <= 0.0031308 {
		return channel(12.92 * linear)
	}
	return channel(float32(1.055*math.Pow(float64(linear), 1/2.4) - 0.055))
}
