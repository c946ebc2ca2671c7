package gltf

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

func (u *textureInfo) uvSet() natural { return or(u.Extensions.Transform.TexCoord, u.TexCoord) }

// chooseUVSets returns the two UV sets that a vertex stores. They are 0 and 1 where possible, so that a mesh's bytes do
// not depend on its material.
func chooseUVSets(uses []*textureInfo) [2]natural {
	var sets []natural
	for _, use := range uses {
		if use != nil && !slices.Contains(sets, use.uvSet()) {
			sets = append(sets, use.uvSet())
		}
	}
	if len(sets) == 0 || slices.Max(sets) <= 1 {
		return [2]natural{0, 1}
	}
	return [2]natural(append(sets, none))
}

func (r *reader) readMaps(l *pendingMaterial, uses []*textureInfo) error {
	l.uvSets = chooseUVSets(uses)
	for i, m := range l.maps() {
		use := uses[i]
		l.images[i] = none
		if use == nil {
			continue
		}
		if !slices.Contains(l.uvSets[:], use.uvSet()) {
			return fmt.Errorf("its textures use more than two sets of texture coordinates: %w", errors.ErrUnsupported)
		}
		t, transform := r.Textures[*use.Index], use.Extensions.Transform
		offset, scale := [2]float32{}, [2]float32{1, 1}
		err := cmp.Or(fill(offset[:], "offset", transform.Offset), fill(scale[:], "scale", transform.Scale))
		if err == nil {
			m.Sampler, err = r.readSampler(t.Sampler)
		}
		source := cmp.Or(t.Extensions.WebP.Source, t.Source)
		if err == nil && source == nil {
			err = fmt.Errorf("texture %d has no source, unless an extension gives it one: %w", *use.Index, errors.ErrUnsupported)
		}
		if err == nil {
			l.images[i], err = r.imageFor(imageKey{*source, m == &l.ColorMap || m == &l.EmissiveMap})
		}
		if err != nil {
			return err
		}
		m.UV = slices.Index(l.uvSets[:], use.uvSet())
		// The extension rotates anticlockwise.
		m.Transform = client.Scale(scale[0], scale[1]).Then(client.Rotate(-transform.Rotation)).Then(client.Translate(offset[0], offset[1]))
	}
	return nil
}

// checkUVSets refuses a primitive that lacks a UV set that the material uses.
func (l *pendingMaterial) checkUVSets(p *primitive) error {
	for i, m := range l.maps() {
		name := fmt.Sprint("TEXCOORD_", l.uvSets[m.UV])
		if _, has := p.Attributes[name]; l.images[i] != none && !has {
			return fmt.Errorf("it has no %s, which material %d uses", name, *p.Material)
		}
	}
	return nil
}

// readSampler converts a sampler from GL's codes, where 0 is an absent property.
func (r *reader) readSampler(index *natural) (client.Sampler, error) {
	const linear, nearest, unused = client.FilterLinear, client.FilterNearest, client.FilterNone
	var given sampler
	if index != nil {
		given = r.Samplers[*index]
	}
	filters := map[natural]struct{ within, between client.Filter }{
		0: {linear, linear}, 9728: {nearest, unused}, 9729: {linear, unused},
		9984: {nearest, nearest}, 9985: {linear, nearest}, 9986: {nearest, linear}, 9987: {linear, linear},
	}
	wraps := map[natural]client.Wrap{0: client.WrapRepeat, 10497: client.WrapRepeat, 33071: client.WrapClamp, 33648: client.WrapMirror}
	larger, okLarger := filters[given.MagFilter]
	smaller, okSmaller := filters[given.MinFilter]
	u, okU := wraps[given.WrapS]
	v, okV := wraps[given.WrapT]
	if !okLarger || !okSmaller || !okU || !okV {
		return client.Sampler{}, fmt.Errorf("sampler %d has a code that is no filter or wrap: %+v", *index, given)
	}
	return client.Sampler{Mag: larger.within, Min: smaller.within, Mip: smaller.between, WrapU: u, WrapV: v}, nil
}

// imageKey identifies a texture. An image that is used both as colour and as data becomes two textures, since their
// mipmaps differ.
type imageKey struct {
	index natural
	color bool
}

// imageUse is an image to load.
type imageUse struct {
	source client.Source
	color  bool // the image is sRGB colour, not data
}

// imageFor returns an image's index among those to load.
func (r *reader) imageFor(key imageKey) (int, error) {
	if _, done := r.imageOf[key]; !done {
		name := fmt.Sprint("image ", key.index)
		source, err := r.imageSource(r.Images[key.index], name)
		if err != nil {
			return none, fmt.Errorf("%s: %w", name, err)
		}
		r.imageOf[key], r.images = len(r.images), append(r.images, imageUse{source, key.color})
	}
	return r.imageOf[key], nil
}

func (r *reader) imageSource(p picture, name string) (client.Source, error) {
	data, known := r.embedded[name]
	var err error
	switch {
	case known:
		return client.FS(r.file, name), nil
	case p.BufferView != nil:
		data = r.view(*p.BufferView)
	case isData(p.URI):
		data, err = decodeData(p.URI)
	case p.URI != "":
		name, _, err = r.folder.find(p.URI)
		return r.folder.source(name), err
	default:
		err = errors.New("it has neither a uri nor a buffer view")
	}
	r.embedded[name] = data
	return client.FS(r.file, name), cmp.Or(err, spend(&r.spent.images, "bytes of images inside a model", int64(len(data)), wire.MaxModelBytes))
}
