package text

import (
	"math"

	"github.com/go-text/typesetting/font/opentype/tables"
)

func fraction(v tables.Fixed214) float64 { return float64(v) / (1 << 14) }

func scaling(x, y tables.Fixed214) affine { return affine{xx: fraction(x), yy: fraction(y)} }

// Angles in COLR are anticlockwise, in half turns.
func rotation(angle tables.Fixed214) affine {
	sin, cos := math.Sincos(fraction(angle) * math.Pi)
	return affine{xx: cos, yx: sin, xy: -sin, yy: cos}
}

func skewing(x, y tables.Fixed214) affine {
	return affine{xx: 1, yx: math.Tan(fraction(y) * math.Pi), xy: -math.Tan(fraction(x) * math.Pi), yy: 1}
}

func matrix(xx, yx, xy, yy, dx, dy float32) affine {
	return affine{float64(xx), float64(yx), float64(xy), float64(yy), float64(dx), float64(dy)}
}

// transformOf returns the child and the matrix of a transform paint. A variable paint uses its default values.
func transformOf(paint tables.PaintTable) (tables.PaintTable, affine, bool) {
	switch t := paint.(type) {
	case tables.PaintTransform:
		return t.Paint, matrix(t.Transform.Xx, t.Transform.Yx, t.Transform.Xy, t.Transform.Yy, t.Transform.Dx, t.Transform.Dy), true
	case tables.PaintVarTransform:
		return t.Paint, matrix(t.Transform.Xx, t.Transform.Yx, t.Transform.Xy, t.Transform.Yy, t.Transform.Dx, t.Transform.Dy), true
	case tables.PaintTranslate:
		return t.Paint, affine{xx: 1, yy: 1, dx: float64(t.Dx), dy: float64(t.Dy)}, true
	case tables.PaintVarTranslate:
		return t.Paint, affine{xx: 1, yy: 1, dx: float64(t.Dx), dy: float64(t.Dy)}, true
	case tables.PaintScale:
		return t.Paint, scaling(t.ScaleX, t.ScaleY), true
	case tables.PaintVarScale:
		return t.Paint, scaling(t.ScaleX, t.ScaleY), true
	case tables.PaintScaleAroundCenter:
		return t.Paint, scaling(t.ScaleX, t.ScaleY).about(t.CenterX, t.CenterY), true
	case tables.PaintVarScaleAroundCenter:
		return t.Paint, scaling(t.ScaleX, t.ScaleY).about(t.CenterX, t.CenterY), true
	case tables.PaintScaleUniform:
		return t.Paint, scaling(t.Scale, t.Scale), true
	case tables.PaintVarScaleUniform:
		return t.Paint, scaling(t.Scale, t.Scale), true
	case tables.PaintScaleUniformAroundCenter:
		return t.Paint, scaling(t.Scale, t.Scale).about(t.CenterX, t.CenterY), true
	case tables.PaintVarScaleUniformAroundCenter:
		return t.Paint, scaling(t.Scale, t.Scale).about(t.CenterX, t.CenterY), true
	case tables.PaintRotate:
		return t.Paint, rotation(t.Angle), true
	case tables.PaintVarRotate:
		return t.Paint, rotation(t.Angle), true
	case tables.PaintRotateAroundCenter:
		return t.Paint, rotation(t.Angle).about(t.CenterX, t.CenterY), true
	case tables.PaintVarRotateAroundCenter:
		return t.Paint, rotation(t.Angle).about(t.CenterX, t.CenterY), true
	case tables.PaintSkew:
		return t.Paint, skewing(t.XSkewAngle, t.YSkewAngle), true
	case tables.PaintVarSkew:
		return t.Paint, skewing(t.XSkewAngle, t.YSkewAngle), true
	case tables.PaintSkewAroundCenter:
		return t.Paint, skewing(t.XSkewAngle, t.YSkewAngle).about(t.CenterX, t.CenterY), true
	case tables.PaintVarSkewAroundCenter:
		return t.Paint, skewing(t.XSkewAngle, t.YSkewAngle).about(t.CenterX, t.CenterY), true
	}
	return nil, affine{}, false
}
