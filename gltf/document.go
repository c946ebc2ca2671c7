package gltf

// document is the parts of glTF's JSON that are read. A pointer or a slice is nil where
// its property is absent. The tags are for decoder.
type document struct {
	header
	Scene       *natural
	Scenes      []scene      `item:"scene"`
	Nodes       []node       `item:"node"`
	Meshes      []mesh       `item:"mesh"`
	Skins       []skin       `item:"skin"`
	Materials   []material   `item:"material"`
	Textures    []texture    `item:"texture"`
	Samplers    []sampler    `item:"sampler"`
	Images      []picture    `item:"image"`
	Accessors   []accessor   `item:"accessor"`
	BufferViews []bufferView `item:"buffer view"`
	Buffers     []buffer     `item:"buffer"`
}

// header holds the properties that say whether this package can read the rest of the document.
type header struct {
	Asset              struct{ Version, MinVersion string }
	ExtensionsRequired []string
}

type scene struct {
	Name  string
	Nodes []natural
}

type node struct {
	Children                             []natural
	Mesh, Skin                           *natural
	Matrix, Translation, Rotation, Scale []float32
	Weights                              []float32
}

type mesh struct {
	Primitives []primitive `item:"primitive"`
	Weights    []float32
}

type primitive struct {
	Attributes              map[string]natural
	Targets                 []map[string]natural
	Indices, Material, Mode *natural
}

type skin struct {
	Joints              []natural `required:"yes"`
	InverseBindMatrices *natural
}

type material struct {
	PBR struct {
		BaseColorFactor                            []float32
		MetallicFactor, RoughnessFactor            *float32
		BaseColorTexture, MetallicRoughnessTexture *textureInfo
	} `json:"pbrMetallicRoughness"`
	NormalTexture, OcclusionTexture, EmissiveTexture *textureInfo

	EmissiveFactor []float32
	AlphaMode      string
	AlphaCutoff    *float32
	DoubleSided    bool
	Extensions     struct {
		Unlit    *struct{}                           `json:"KHR_materials_unlit"`
		Emissive struct{ EmissiveStrength *float32 } `json:"KHR_materials_emissive_strength"`
		Glossy   *struct {
			DiffuseFactor    []float32
			DiffuseTexture   *textureInfo
			GlossinessFactor *float32
		} `json:"KHR_materials_pbrSpecularGlossiness"`
	}
}

type textureInfo struct {
	Index           *natural `required:"yes"`
	TexCoord        natural
	Scale, Strength *float32 // of a normal map, and of occlusion
	Extensions      struct {
		Transform struct {
			Offset, Scale []float32
			Rotation      float64
			TexCoord      *natural
		} `json:"KHR_texture_transform"`
	}
}

type texture struct {
	Sampler, Source *natural
	Extensions      struct {
		WebP struct{ Source *natural } `json:"EXT_texture_webp"`
	}
}

type sampler struct{ MagFilter, MinFilter, WrapS, WrapT natural }

type picture struct {
	URI        string `json:"uri"`
	BufferView *natural
}

type accessor struct {
	BufferView           *natural
	ByteOffset           natural
	ComponentType, Count natural `required:"yes"`
	Type                 string
	Normalized           bool
	Sparse               *struct {
		Count           natural `required:"yes"`
		Indices, Values struct {
			BufferView                *natural
			ByteOffset, ComponentType natural
		}
	}
}

type bufferView struct {
	Buffer, ByteLength     natural `required:"yes"`
	ByteOffset, ByteStride natural
}

type buffer struct {
	URI        string  `json:"uri"`
	ByteLength natural `required:"yes"`
}
