package gltf

import (
	"cmp"
	"fmt"

	"github.com/gpusrv/gpusrv/client"
)

// morphTarget is a displacement of one attribute.
type morphTarget struct {
	displacements *elements
	weight        float32
}

func (t morphTarget) add(vertex uint32, sum *[4]float32) {
	var by [4]float32
	t.displacements.read(vertex, by[:])
	for i := range sum {
		sum[i] += t.weight * by[i]
	}
}

// morphTargets returns the morph targets that change an attribute at the default weights.
func (a *geometryBuilder) morphTargets(name string, types []string) (targets []morphTarget, err error) {
	weights := a.Meshes[a.key.mesh].Weights
	if a.key.weighted != none {
		weights = a.Nodes[a.key.weighted].Weights
	}
	if len(a.primitive.Targets) == 0 {
		return nil, nil
	}
	if weights != nil && len(weights) != len(a.primitive.Targets) {
		return nil, fmt.Errorf("there are %d weights for %d morph targets", len(weights), len(a.primitive.Targets))
	}
	if err := a.spendElements(len(weights)); err != nil {
		return nil, err
	}
	for i, weight := range weights {
		if weight == 0 {
			continue
		}
		e, err := a.attribute(a.primitive.Targets[i], name, types...)
		if err != nil {
			return nil, fmt.Errorf("morph target %d: %w", i, err)
		}
		if e != nil {
			targets = append(targets, morphTarget{e, weight})
		}
	}
	return targets, nil
}

// joints returns, for each joint of a skin, the transform from the mesh to the scene.
func (r *reader) joints(index natural) ([]client.Mat4, error) {
	if joints, done := r.jointsOf[index]; done {
		return joints, nil
	}
	s := r.Skins[index]
	var inverses *elements
	if s.InverseBindMatrices != nil {
		var err error
		inverses, err = r.elements(*s.InverseBindMatrices, "MAT4")
		if err != nil {
			return nil, fmt.Errorf("skin %d: %w", index, err)
		}
		if inverses.count < len(s.Joints) {
			return nil, fmt.Errorf("skin %d: accessor %d has %d matrices, for %d joints", index, *s.InverseBindMatrices, inverses.count, len(s.Joints))
		}
	}
	joints := make([]client.Mat4, len(s.Joints))
	for i, node := range s.Joints {
		inverse := client.Identity()
		if inverses != nil {
			inverses.read(uint32(i), inverse[:])
		}
		world, err := r.world(node)
		if err != nil {
			return nil, err
		}
		joints[i] = inverse.Then(world)
	}
	r.jointsOf[index] = joints
	return joints, nil
}

// influence is one set of four joints and their weights, for each vertex.
type influence struct{ joints, weights *elements }

func (a *geometryBuilder) influences() (sets []influence, err error) {
	for {
		joints, errJoints := a.attribute(a.primitive.Attributes, fmt.Sprint("JOINTS_", len(sets)), "VEC4")
		weights, errWeights := a.attribute(a.primitive.Attributes, fmt.Sprint("WEIGHTS_", len(sets)), "VEC4")
		if err := cmp.Or(errJoints, errWeights); err != nil || joints == nil && weights == nil {
			return sets, err
		}
		if joints == nil || weights == nil {
			return nil, fmt.Errorf("it has only one of JOINTS_%d and WEIGHTS_%[1]d", len(sets))
		}
		sets = append(sets, influence{joints, weights})
	}
}

// applySkin moves the vertices to where their joints are.
func (a *geometryBuilder) applySkin() error {
	if a.key.skin == none {
		return nil
	}
	joints, errJoints := a.joints(a.key.skin)
	sets, errSets := a.influences()
	if err := cmp.Or(errJoints, errSets); err != nil {
		return err
	}
	for i, source := range a.sources {
		var blend client.Mat4
		var total float32
		for _, set := range sets {
			var which, weights [4]float32
			set.joints.read(source, which[:])
			set.weights.read(source, weights[:])
			for n, weight := range weights {
				if weight == 0 {
					continue
				}
				if !(which[n] >= 0 && which[n] < float32(len(joints))) {
					return fmt.Errorf("vertex %d: joint %v is out of range: skin %d has %d", source, which[n], a.key.skin, len(joints))
				}
				for k, v := range joints[int(which[n])] {
					blend[k] += weight * v
				}
				total += weight
			}
		}
		if total == 0 {
			return fmt.Errorf("vertex %d: its joints' weights add up to 0", source)
		}
		v := &a.vertices[i]
		v.Pos, v.Normal = blend.Apply(v.Pos).Mul(1/total), transformNormal(&blend, v.Normal) // quantised weights seldom add up to 1
	}
	return nil
}

// transformNormal applies the inverse transpose of m, up to a positive factor.
func transformNormal(m *client.Mat4, n client.Vec3) client.Vec3 {
	x, y, z := client.V3(m[0], m[1], m[2]), client.V3(m[4], m[5], m[6]), client.V3(m[8], m[9], m[10])
	turned := y.Cross(z).Mul(n.X).Add(z.Cross(x).Mul(n.Y)).Add(x.Cross(y).Mul(n.Z))
	if x.Dot(y.Cross(z)) < 0 {
		return turned.Mul(-1)
	}
	return turned
}
